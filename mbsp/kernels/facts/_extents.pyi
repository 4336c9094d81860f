"""How far each phrase and clause reaches, and the conjuncts that it consists of."""
