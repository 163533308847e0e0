"""Sentence embeddings from all-MiniLM-L6-v2, through ONNX Runtime. The first use downloads 90 MB."""

from collections.abc import Iterable

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
MAX_TOKENS = 256  # where sentence-transformers cuts texts for this model


class MiniLM:
    def __init__(self) -> None:
        self._tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._tokenizer.no_padding()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # leaves the other cores to the services beside it
        self._model = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)

    def embed(self, text: str) -> np.ndarray:
        """The mean of the tokens' vectors, at length 1, so that a dot product is a cosine."""
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._model.run(["last_hidden_state"], inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)

    def embed_all(self, texts: Iterable[str]) -> np.ndarray:
        return np.array([self.embed(text) for text in texts])
