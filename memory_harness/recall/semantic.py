"""Embeddings for `recall`, from the `semantic` extra. No hook imports this."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Padding, Tokenizer, Truncation

from memory_harness.errors import Fault
from memory_harness.recall.index import Index

_BATCH = 32
_LONGEST_TOKENS = 256
_MOST_UNKNOWN = 0.25  # Of a query's tokens.
# Bullets, ids and dates mean nothing, yet take as many tokens as a short entry's words.
_BOOKKEEPING = re.compile(r"(?m)^[#\- ]+|\bD-[0-9a-f]{6}\b:? ?| ?\(?\d{4}-\d\d-\d\d\)?:?")

Progress = Callable[[Sequence[int]], Iterable[int]]


def _fetch(model: str, name: str) -> str:
    if os.path.isdir(model):
        return os.path.join(model, name)
    try:
        return str(hf_hub_download(model, name, local_files_only=True))
    except OSError:
        return str(hf_hub_download(model, name))


class Embedder:
    def __init__(self, model: str) -> None:
        self.model = model
        try:
            self._session = onnxruntime.InferenceSession(
                _fetch(model, "onnx/model.onnx"), providers=["CPUExecutionProvider"]
            )
            self._tokenizer = Tokenizer.from_file(_fetch(model, "tokenizer.json")).compile()
        except Exception as error:  # The three libraries share no narrower base class.
            raise Fault(
                f"The model {model} could not be loaded ({type(error).__name__}). Check the "
                "network, and that recall.model has tokenizer.json and onnx/model.onnx."
            ) from None

    def can_read(self, text: str) -> bool:
        """A model's guess at a script that it was not trained on is worse than none."""
        (encoded,) = self._tokenizer.encode_batch(
            [text], add_special_tokens=False, padding=Padding()
        )
        tokens = [self._tokenizer.id_to_token(number) for number in encoded.ids]
        unknown = tokens.count("[UNK]") + tokens.count("<unk>")
        return unknown <= _MOST_UNKNOWN * len(tokens)

    def embed(self, texts: list[str], role: str) -> Any:
        """Unit vectors, by the mean of the tokens. E5 models are trained with a role in front."""
        prefix = f"{role}: " if "e5-" in self.model else ""
        encoded = self._tokenizer.encode_batch(
            [prefix + text for text in texts],
            padding=Padding(),
            truncation=Truncation(_LONGEST_TOKENS),
        )
        mask = numpy.array([e.attention_mask for e in encoded], dtype=numpy.int64)
        given = {
            "input_ids": numpy.array([e.ids for e in encoded], dtype=numpy.int64),
            "attention_mask": mask,
            "token_type_ids": numpy.zeros_like(mask),
        }
        inputs = {wanted.name: given[wanted.name] for wanted in self._session.get_inputs()}
        summed = (self._session.run(None, inputs)[0] * mask[:, :, None]).sum(axis=1)
        return (summed / numpy.linalg.norm(summed, axis=1, keepdims=True)).astype(numpy.float32)


class Meanings:
    """The vectors of an index's chunks, of which only the new ones are computed."""

    def __init__(self, index: Index, embedder: Embedder, progress: Progress) -> None:
        self.embedder = embedder
        database = index.database
        model = embedder.model
        joined = "chunks LEFT JOIN vectors ON vectors.key = chunks.key AND model = ?"
        query = f"SELECT chunks.key, text FROM {joined} WHERE vector IS NULL ORDER BY length(text)"
        new = database.execute(query, (model,)).fetchall()
        for start in progress(range(0, len(new), _BATCH)):
            keys, texts = zip(*new[start : start + _BATCH], strict=True)
            vectors = embedder.embed([_BOOKKEEPING.sub("", text) for text in texts], "passage")
            with database:
                rows = [(key, model, v.tobytes()) for key, v in zip(keys, vectors, strict=True)]
                database.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows)
        with database:
            database.execute("DELETE FROM vectors WHERE key NOT IN (SELECT key FROM chunks)")
        stored = database.execute(f"SELECT id, vector FROM {joined}", (model,)).fetchall()
        self.ids = [number for number, _ in stored]
        self.vectors = numpy.array([numpy.frombuffer(blob, numpy.float32) for _, blob in stored])

    def closeness(self, query: str) -> dict[int, float]:
        """Each chunk's cosine less the mean, so that an unrelated one has about 0 in any model."""
        if not self.ids:
            return {}
        cosines = self.vectors @ self.embedder.embed([query], "query")[0]
        return dict(zip(self.ids, (cosines - cosines.mean()).tolist(), strict=True))
