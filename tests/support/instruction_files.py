"""Which files of instructions each real client sent to the model, with nothing of ours there.

This is kept apart from the product's own table, so that a test can disagree with that.
"""

import re

BLOCK = re.compile(r"(?s)\s*<!-- memory-harness:begin -->.*?<!-- memory-harness:end -->")
# A client reads all files of the first group that has any.
READS = {
    "claude": ["CLAUDE.md .claude/CLAUDE.md CLAUDE.local.md", "AGENTS.md"],
    "codex": ["AGENTS.override.md", "AGENTS.md"],
    "gemini": ["GEMINI.md"],
    "pi": ["AGENTS.override.md", "AGENTS.md", "CLAUDE.md"],
    "qwen": ["AGENTS.md QWEN.md"],
    "copilot": ["AGENTS.md CLAUDE.md GEMINI.md .github/copilot-instructions.md"],
    "opencode": ["AGENTS.md", "CLAUDE.md"],
    "opencode2": ["AGENTS.md"],
}
NAMES = sorted({name for groups in READS.values() for name in " ".join(groups).split()})


def texts_sent(host, root):
    for group in READS[host]:
        if paths := [root / name for name in group.split() if (root / name).exists()]:
            texts = [path.read_text() for path in paths]
            return list(dict.fromkeys(texts)) if host == "copilot" else texts
    return []


def teams_words(host, root):
    texts = (BLOCK.sub("", text).strip() for text in texts_sent(host, root))
    return [text for text in texts if text]


def blocks_sent(host, root):
    return len(BLOCK.findall("".join(texts_sent(host, root))))
