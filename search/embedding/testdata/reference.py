"""Writes reference.jsonl: the token ids and vectors that the Python libraries give some texts.

Usage: python3 reference.py MODEL_FOLDER > reference.jsonl
It needs the packages numpy, onnxruntime and tokenizers (1.0 or later).
"""
import json
import os
import sys
import tempfile

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy
import onnxruntime
import tokenizers

# Each text is repeated so many times.
TEXTS = [
    ("Wrap outbound HTTP calls in exponential backoff.", 1),
    ("She didn't think the well-known fix would hold; it did, for 3.5 years!", 1),
    ("if err := os.WriteFile(path, data, 0o600); err != nil {\n\treturn fmt.Errorf(\"save: %w\", err)\n}", 1),
    ("a+b<=c^2 | $HOME ~/.cache `ls` x=>y #1 @me 50% a_b\\c", 1),
    ("“Quoted” — it costs 5€ or £4… build→test, done✓ Widget™ x² ½ ±3°", 1),
    ("Crème brûlée à São Paulo, Straße, Łódź, İstanbul, cafe\u0301, ﬁle", 1),
    ("Привет, мир. ΟΔΟΣ καλημέρα", 1),
    ("数据库连接超时了，请重试。", 1),
    ("データベースにつながりません", 1),
    ("데이터베이스 연결 실패", 1),
    ("नमस्ते दुनिया สวัสดี مرحبا", 1),
    ("Ship it 🚀 now🎉 👩\u200d💻 ❤\ufe0f", 1),
    ("nul\x00byte \x1b[31mred\x1b[0m tab\there\r\nzero\u200bwidth\u00a0space\ufeff form\x0cfeed \ufffd", 1),
    ("\ufeffSaved with a byte order mark", 1),
    ("\u0301\ufe0f starts with marks", 1),
    ("", 1),
    (" \n\t", 1),
    ("x", 101),
    ("The nightly job copies each ledger to cold storage. ", 400),
    ("internationalization responsibilities characteristics ", 200),
    (" " * 60 + "return total\n", 150),
]

folder = sys.argv[1]
with open(os.path.join(folder, "tokenizer.json"), encoding="utf-8") as file:
    settings = json.load(file)

# The file pads and cuts every text to 128 tokens, though the model reads 256.
settings["padding"] = None
settings["truncation"]["max_length"] = 256
with tempfile.TemporaryDirectory() as scratch:
    changed = os.path.join(scratch, "tokenizer.json")
    with open(changed, "w", encoding="utf-8") as file:
        json.dump(settings, file)
    tokenizer = tokenizers.Tokenizer.from_file(changed).compile()

session = onnxruntime.InferenceSession(os.path.join(folder, "onnx", "model_quantized.onnx"))

for text, times in TEXTS:
    ids = numpy.array([tokenizer.encode(text * times).ids], dtype=numpy.int64)
    inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
    mean = session.run(["last_hidden_state"], inputs)[0][0].mean(axis=0)
    thousandths = numpy.rint(1000 * mean / numpy.linalg.norm(mean)).astype(int)
    row = {"text": text, "times": times, "ids": ids[0].tolist(), "thousandths": thousandths.tolist()}
    print(json.dumps(row, separators=(",", ":")))
