"""What a researcher would write instead of bioshift: a script around the Hugging Face Trainer.

    python benchmarks/trainer_script.py JOB.json [--tuned] [--compile]

`against_trainer.py` writes the job: settings, and folds of ready-made examples, so that reading the
corpus costs this script nothing. It prints the mean F1 and the seconds of each step as JSON.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
import transformers as hf
from seqeval.metrics import f1_score as span_f1
from sklearn.metrics import f1_score

IGNORED = -100
TUNED = {
    "train_sampling_strategy": "group_by_length",
    "optim": "adamw_torch_fused",
    "bf16": torch.cuda.is_available() or torch.cpu.get_capabilities().get("avx512_bf16", False),
    "per_device_eval_batch_size": 64,
    "save_strategy": "no",
    "torch_compile": "--compile" in sys.argv,
}


class StepTimes(hf.TrainerCallback):
    def __init__(self):
        self.ends = []

    def on_step_end(self, *_, **__):
        self.ends.append(time.perf_counter())


def encode(rows, tokenizer, tags):
    if not tags:
        found = tokenizer([row["text"] for row in rows], truncation=True, max_length=256)
        labels = [row["label"] for row in rows]
    else:
        words = [row["words"] for row in rows]
        found = tokenizer(words, is_split_into_words=True, truncation=True, max_length=512)
        labels = [
            [
                IGNORED if word is None or word == before else tags.index(row["tags"][word])
                for before, word in zip([None, *found.word_ids(i)], found.word_ids(i), strict=False)
            ]
            for i, row in enumerate(rows)
        ]
    return [{"input_ids": x, "labels": y} for x, y in zip(found.input_ids, labels, strict=True)]


def score(output, tags):
    predicted, gold = output.predictions.argmax(-1), output.label_ids
    if not tags:
        return f1_score(gold, predicted, average="macro")
    named = [
        [[tags[tag] for tag in row[real != IGNORED]] for row, real in zip(rows, gold, strict=True)]
        for rows in (gold, predicted)
    ]
    return span_f1(*named)


def run_fold(job, fold, tokenizer, tuned, times):
    tags = job["tags"]
    hf.set_seed(0)
    kind = hf.AutoModelForTokenClassification if tags else hf.AutoModelForSequenceClassification
    collator = hf.DataCollatorForTokenClassification if tags else hf.DataCollatorWithPadding
    train, test = (encode(fold[part], tokenizer, tags) for part in ("train", "test"))
    if tuned:
        test.sort(key=lambda row: len(row["input_ids"]))
    with tempfile.TemporaryDirectory() as folder:
        settings = hf.TrainingArguments(
            folder,
            num_train_epochs=job["epochs"],
            learning_rate=job["lr"],
            per_device_train_batch_size=job["batch_size"],
            use_cpu=not torch.cuda.is_available(),
            disable_tqdm=True,
            **(TUNED if tuned else {}),
        )
        trainer = hf.Trainer(
            kind.from_pretrained(job["model"], num_labels=len(tags) or 2),
            settings,
            data_collator=collator(tokenizer),
            train_dataset=train,
            callbacks=[times],
        )
        trainer.train()
        return score(trainer.predict(test), tags)


if __name__ == "__main__":
    job = json.loads(Path(sys.argv[1]).read_bytes())
    tokenizer, times = hf.AutoTokenizer.from_pretrained(job["model"]), StepTimes()
    scores = [run_fold(job, fold, tokenizer, "--tuned" in sys.argv, times) for fold in job["folds"]]
    print(json.dumps({"f1": float(np.mean(scores)), "steps": np.diff(times.ends).tolist()}))
