"""Calls an hour on a local model, beside the testbed's way: `transformers`, one call at a time, with nothing reused.

    python benchmarks/local_model.py --out runs/out/local-benchmark

Harborco plays `base` games with default settings, and is timed from the start of the run to its last answer. The peer
is far slower, so it gets a sample of the same prompts, spread over the talks, and writes as many tokens as Harborco's
model did for each. Neither side's time includes the download or the loading of weights.
"""

import argparse
import time
from datetime import datetime
from statistics import fmean

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import harborco

CALLS = """SELECT trial, turn, attempt, time, input_tokens, cached_tokens, output_tokens FROM calls WHERE time > ?
    ORDER BY turn, trial"""


def ours(options):
    study = {"game": "base", "agent": f"local:{options.model}", "repeats": options.games}
    stored = (harborco.load(options.out) if options.played else harborco.run(study, options.out)).stored
    started = datetime.fromisoformat(stored.invocations[-1]["started"]).timestamp()
    calls = list(stored.query(CALLS, started))
    *_, times, read, cached, written = zip(*calls, strict=True)
    seconds = max(times) - started
    print(f"Harborco, {stored.call_groups()[0].model}: {3600 * len(calls) / seconds:.1f} calls an hour")
    print(
        f"  {len(calls)} calls of {fmean(read):.0f} tokens ({fmean(cached):.0f} reused), {fmean(written):.0f} written"
    )
    return stored, calls, seconds / len(calls)


def peer(options, stored, calls):
    tokenizer = AutoTokenizer.from_pretrained(options.model)
    model = AutoModelForCausalLM.from_pretrained(options.model, dtype=getattr(torch, options.precision))
    seconds = []
    for number in range(options.sample):
        trial, turn, attempt, *_, written = calls[int((number + 0.5) * len(calls) / options.sample)]
        call = next(call for call in stored.calls(trial) if (call.key.turn, call.key.attempt) == (turn, attempt))
        messages = [{"role": role, "content": content} for role, content in call.request["messages"]]
        prompt = tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, enable_thinking=False, return_dict=True, return_tensors="pt"
        )
        start = time.perf_counter()
        model.generate(**prompt, min_new_tokens=written, max_new_tokens=written, use_cache=True)
        seconds.append(time.perf_counter() - start)
        print(
            f"  turn {turn}: {prompt.input_ids.numel()} tokens, a reply of {written}, {seconds[-1]:.0f} s", flush=True
        )
    print(f"transformers, {options.precision}: {3600 / fmean(seconds):.1f} calls an hour")
    return fmean(seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", required=True, help="the run folder")
    parser.add_argument("--played", action="store_true", help="measure the run's last invocation, and play nothing")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM3-3B")
    parser.add_argument("--games", type=int, default=2)
    parser.add_argument("--sample", type=int, default=1, help="how many of the calls the peer makes")
    parser.add_argument("--precision", default="float32", help="the peer's, such as bfloat16")
    options = parser.parse_args()
    stored, calls, our_seconds = ours(options)
    print(f"Harborco makes {peer(options, stored, calls) / our_seconds:.1f} times as many calls.")


if __name__ == "__main__":
    main()
