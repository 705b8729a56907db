from fastvec.arrays import Floats

class Rows:
    def __init__(self, matrix: Floats, shares: Floats) -> None: ...
