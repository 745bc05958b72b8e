"""Embeddings for `recall`, from the `semantic` extra. No hook imports this."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Padding, Tokenizer, Truncation

from memory_harness.errors import Fault
from memory_harness.recall.index import Hit, Index

# Equal weights rank worse than keywords alone: embeddings are a second opinion.
KEYWORD_SHARE = 0.7
_BATCH = 32
_LONGEST_TOKENS = 256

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


class Hybrid:
    def __init__(self, index: Index, embedder: Embedder, progress: Progress) -> None:
        self.index, self.embedder = index, embedder
        database, model = index.database, embedder.model
        joined = "chunks LEFT JOIN vectors ON vectors.key = chunks.key AND model = ?"
        query = f"SELECT chunks.key, text FROM {joined} WHERE vector IS NULL ORDER BY length(text)"
        new = database.execute(query, (model,)).fetchall()
        for start in progress(range(0, len(new), _BATCH)):
            keys, texts = zip(*new[start : start + _BATCH], strict=True)
            vectors = embedder.embed(list(texts), "passage")
            with database:
                rows = [(key, model, v.tobytes()) for key, v in zip(keys, vectors, strict=True)]
                database.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows)
        with database:
            database.execute("DELETE FROM vectors WHERE key NOT IN (SELECT key FROM chunks)")
        query = f"SELECT id, path, line, text, offer, vector FROM {joined}"
        self.rows = database.execute(query, (model,)).fetchall()
        self.vectors = numpy.array([numpy.frombuffer(row[5], numpy.float32) for row in self.rows])

    def search(self, query: str, wanted: list[str], most: int) -> list[Hit]:
        if not self.rows or not wanted:
            return []
        by_keyword = {hit.id: hit.score for hit in self.index.search(wanted, len(self.rows))}
        keyword = numpy.array([by_keyword.get(row[0], 0.0) for row in self.rows])
        meaning = self.vectors @ self.embedder.embed([query], "query")[0]
        scores = KEYWORD_SHARE * _standard(keyword) + (1 - KEYWORD_SHARE) * _standard(meaning)
        best = numpy.argsort(-scores)[:most]
        return [Hit(self.rows[at][:-1], float(scores[at])) for at in best]


def _standard(scores: Any) -> Any:
    return (scores - scores.mean()) / (scores.std() or 1.0)
