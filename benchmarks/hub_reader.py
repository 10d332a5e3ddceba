"""A start/end QA checkpoint through spanwise, beside the same one in plain transformers.

    python benchmarks/hub_reader.py DATA [CHECKPOINT [EVERY]]

The reference shares no code with spanwise but the data reader and the metric.
"""

import sys
import threading
from pathlib import Path

import torch
import transformers
from reader_scores import answer_row, best_text, reserved_squad

from spanwise import Reader


def in_transformers(checkpoint):
    tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint)
    model = transformers.AutoModelForQuestionAnswering.from_pretrained(checkpoint).eval()
    torch.set_num_threads(1)
    tokenizing = threading.Lock()

    @torch.inference_mode()
    def answer(question, text):
        with tokenizing:
            pair = tokenizer(question, text, truncation="only_second", return_tensors="pt")
        output = model(**pair)
        inside = torch.tensor([sequence == 1 for sequence in pair.sequence_ids()])
        allowed = (inside[:, None] & inside).triu().tril(40)
        scores = (output.start_logits.T + output.end_logits).where(allowed, -torch.inf)
        first, last = divmod(int(scores.argmax()), len(inside))
        return text[pair.token_to_chars(first).start : pair.token_to_chars(last).end]

    return answer


def main(data, checkpoint="deepset/roberta-base-squad2", every="1"):
    passages = reserved_squad(Path(data), "dev-v1.1")[:: int(every)]
    print("| Runtime | Questions | Exact | F1 |")
    reader = Reader.load(checkpoint, threads=1)
    answer_row("spanwise, int8", passages, best_text(reader, always_answer=True))
    answer_row("transformers, fp32", passages, in_transformers(checkpoint))


if __name__ == "__main__":
    main(*sys.argv[1:])
