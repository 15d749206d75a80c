"""Checks a device against the CPU, and times 100 samples a task beside `transformers.generate`.

The model has CodeT5-small's shape and random weights, so every answer runs to the same length and almost no two
share a prefix. It needs torch and transformers, and ORT_DYLIB_PATH unless the embedded backend is wanted.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
import transformers

VOCABULARY = 32100
# The pieces that a grammar lets a program use.
PROGRAM_TOKENS = 200
BUILD = ["-p", "retort-rl", "-p", "retort-train", "--features", "pretrained"]
BENCH = ["cargo", "bench", "--quiet", *BUILD, "--bench", "t5_sampling", "--"]


def run_retort(model: Any, job: dict[str, Any]) -> Any:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model.save_pretrained(folder)
        (folder / "vocab.json").write_text(json.dumps({"<pad>": 0, "<s>": 1, "</s>": 2}))
        (folder / "merges.txt").touch()
        (folder / "job.json").write_text(json.dumps({"checkpoint": name, **job}))
        return json.loads(
            subprocess.check_output([*BENCH, folder / "job.json"], cwd=Path(__file__).parents[1])
        )


def time_generate(model: Any, prompts: torch.Tensor, length: int, legal: int) -> list[float]:
    """The wall and CPU seconds of a task."""
    options = {"do_sample": True, "top_k": 0, "num_return_sequences": 100, "max_new_tokens": length}
    illegal = list(range(legal, VOCABULARY)) or None

    def generate(prompt: torch.Tensor) -> None:
        model.generate(prompt[None].to(model.device), suppress_tokens=illegal, **options).cpu()

    generate(prompts[0] if model.device.type != "cpu" else prompts[0, :2])
    wall, cpu = time.perf_counter(), time.process_time()
    for prompt in prompts:
        generate(prompt)
    return [(time.perf_counter() - wall) / len(prompts), (time.process_time() - cpu) / len(prompts)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cpu", "cuda", "webgpu"], default="cpu")
    parser.add_argument("--torch-device", help="for the peer; by default the GPU, if Retort gets one")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--tasks", type=int, default=3)
    parser.add_argument("--prompt", type=int, default=740, help="tokens in a prompt")
    parser.add_argument("--answer", type=int, default=40, help="tokens in an answer")
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(args.threads)
    torch.set_grad_enabled(False)

    config: Any = transformers.T5Config(vocab_size=VOCABULARY, eos_token_id=None)
    config.decoder_start_token_id = 0
    model: Any = transformers.T5ForConditionalGeneration(config).eval()
    prompts = torch.randint(1, VOCABULARY, (args.tasks, args.prompt))
    answer = torch.randint(1, PROGRAM_TOKENS, (args.answer,))
    legal = [PROGRAM_TOKENS, VOCABULARY]
    job = {"device": args.device, "threads": args.threads, "legal": legal}
    ours = run_retort(model, {**job, "prompts": prompts.tolist(), "answer": answer.tolist()})

    expected = model(input_ids=prompts[:1], labels=answer[None]).logits.flatten()
    errors = {"logits": float((torch.tensor(ours["logits"]) - expected).abs().max())}
    if ours["losses"]:
        errors["training losses"] = max(abs(cpu - gpu) for cpu, gpu in zip(*ours["losses"], strict=True))
    gpu = torch.accelerator.current_accelerator() if args.device != "cpu" else None
    model.to(args.torch_device or gpu or "cpu")
    print(f"Retort on {ours['device']}; transformers {transformers.__version__} on {model.device}")
    for name, error in errors.items():
        print(f"{name} differ from the CPU's by {error:.1e}")
    for count, own in zip(legal, ours["seconds"], strict=True):
        peer = time_generate(model, prompts, args.answer, count)
        for clock, mine, theirs in zip(["wall", "CPU"], own, peer, strict=True):
            print(f"{count} legal tokens, {clock}: {mine:.2f} s against {theirs:.2f} s, {theirs / mine:.1f}x")
    sys.exit(not all(error <= 1e-3 for error in errors.values()))


if __name__ == "__main__":
    main()
