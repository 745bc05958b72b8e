"""The terms that the index stores and that a query asks for."""

from __future__ import annotations

import unicodedata

from memory_harness.text import words

MOST_TERMS = 40

# Words that turn up in prompts about anything, so sharing one with an entry shows little.
_EVERYDAY = frozenset(
    """add added adding app application back better broken bug build call change check class clean
    code commit continue create current data default delete error every explain fail failing
    failed feature file find first fix function get give go going good help instead issue keep last
    like line list little look looks make method module move name named need needs new next one
    open page problem project put quick really remove rename return right run say see set show small
    something start still sure switch take tell test tests thing think time try two type update use
    used user users using value want way work working write wrong
    一下 一个 怎么 可以 需要 现在 这个 什么 问题 代码 文件 修改 使用 不要 是否 能不
    不能 时候 看看 增加 添加 功能 一些 已经 没有 如何 为什 继续 测试 提交 改成 直接
    数据 接口 页面 方法 报错 显示 新增 加个 加一 写一 写个 一次 时间 所有 然后 里面
    上面 支持 处理 统一 不用 要不 不会 有没 再试 试一 两个 目录""".split()
)


def _runs(content: str) -> list[str]:
    """An input method may write full-width Latin or half-width kana. FTS5 folds neither."""
    return words.runs(unicodedata.normalize("NFKC", content))


def indexed(content: str) -> str:
    """Pairs and single characters for Chinese, Japanese and Korean; FTS5 stems the rest.

    Its default tokenizer takes a whole sentence for a word, and its trigrams miss words of two
    characters.
    """
    collected: list[str] = []
    for run in _runs(content):
        collected += [*words.pairs(run), *run] if words.is_cjk(run[0]) else words.spellings(run)
    return " ".join(collected)


def asked(query: str, *, singles: bool) -> list[str]:
    """The terms to search for. `singles` adds the single characters of Chinese and the like.

    Terms have only letters and digits, so that no query can be taken for FTS5 syntax.
    """
    collected: list[str] = []
    characters: list[str] = []
    ends = query if len(query) < 4000 else f"{query[:2000]} {query[-2000:]}"
    for run in _runs(ends):
        if words.is_cjk(run[0]):
            collected += [
                pair for pair in words.pairs(run) if not set(pair) & words.STOP_CHARACTERS
            ]
            characters += [character for character in run if character not in words.STOP_CHARACTERS]
        else:
            collected += [word for word in words.spellings(run) if word not in words.STOP_WORDS]
    terms = list(dict.fromkeys(collected))
    if len(terms) > MOST_TERMS:
        half = MOST_TERMS // 2
        terms = terms[:half] + terms[-half:]  # Around a paste, the request is at one end.
    if singles:
        terms += list(dict.fromkeys(characters))[:MOST_TERMS]
        # A query of stop words alone still deserves an answer.
        terms = terms or indexed(query[:200]).split()[:MOST_TERMS]
    return terms


def is_everyday(term: str) -> bool:
    return term in _EVERYDAY or term.isdigit() or len(term) == 1
