"""The engine: closed forms with their steps and conditions, by recognising kernels.

In the order that data flows: ``nodes`` picks the draws that matter; ``terms`` writes their densities as products;
``plates`` reduces data to statistics; ``elimination`` removes variables one by one with the ``rules``, the first of
which is ``recognition`` of a family by its ``statistics``; ``posterior`` and ``marginals`` put the answer together.
"""
