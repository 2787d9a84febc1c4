"""Running any evaluation: rows, resume, the cost limit, the engines, intervals and reports.

Start at `product.py`, which says what a kind of evaluation must bring.
"""
