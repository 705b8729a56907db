"""The architectures, each as a generator of training examples."""

from fastvec.training.predictive.contexts import Windows, WordInputs
from fastvec.training.predictive.groups import Groups

class ExampleGenerator: ...

class SkipGram(ExampleGenerator):
    def __init__(self, words: WordInputs, windows: Windows) -> None: ...

class Cbow(ExampleGenerator):
    def __init__(self, words: WordInputs, windows: Windows, mean: bool) -> None: ...

class DistributedMemory(ExampleGenerator):
    def __init__(self, words: WordInputs, windows: Windows, tags: Groups, mean: bool) -> None: ...

class ConcatenatedMemory(ExampleGenerator):
    def __init__(self, words: WordInputs, windows: Windows, tags: Groups, padding: Groups) -> None: ...

class DistributedBagOfWords(ExampleGenerator):
    def __init__(self, tags: Groups) -> None: ...

class Interleaved(ExampleGenerator):
    def __init__(self, first: ExampleGenerator, second: ExampleGenerator) -> None: ...
