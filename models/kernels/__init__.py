"""Fast paths. Each computes a plain network's function from that network's own parameters.

On the CPU, activations live in a *table*: one row of channels for each position, with row 0 all zeros to stand for
causal padding. A layer reads its input through an *index* of table rows, so windows that are equal can share one row.
"""
