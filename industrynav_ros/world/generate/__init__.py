"""Seeded warehouses: a hall, one of twelve plans, its dressing and its traffic."""
