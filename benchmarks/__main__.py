"""Run the named benchmarks, or all, and print a Markdown table for each."""

import importlib
import pkgutil
import sys

import benchmarks

for name in sys.argv[1:] or [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]:
    if not name.startswith("_") and hasattr(module := importlib.import_module(f"benchmarks.{name}"), "run"):
        print(f"\n## {name}\n\n| Work | bayes-sym | Peer | Outcome |\n|---|---|---|---|", flush=True)
        for row in module.run():
            print("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |", flush=True)
