"""Fits the network that `vaak.text.letter_network.LetterNetwork` reads. It needs torch."""

import random
from collections import Counter, defaultdict

import numpy as np
import torch
from torch import nn

BATCH, RAREST = 64, 8


class Network(nn.Module):
    def __init__(self, sequences):
        """`sequences` are aligned words, and give it its letters and its targets."""
        super().__init__()
        torch.manual_seed(0)
        seen = Counter(target for sequence in sequences for _, target in sequence)
        self.letters = sorted({letter for sequence in sequences for letter, _ in sequence})
        self.targets = sorted(target for target, count in seen.items() if count >= RAREST)
        self.letters_in = nn.Embedding(len(self.letters), 32)
        self.lstm = nn.LSTM(32, 128, batch_first=True, bidirectional=True)
        self.hidden = nn.Linear(256, 128)
        self.out = nn.Linear(128, len(self.targets))
        self.dropout = nn.Dropout(0)

    def forward(self, letters):
        states, _ = self.lstm(self.letters_in(letters))
        return self.out(self.hidden(self.dropout(states)).relu())

    def batches(self, sequences):
        """Words of one length, so that nothing is padded."""
        letters = {each: index for index, each in enumerate(self.letters)}
        targets = {each: index for index, each in enumerate(self.targets)}
        by_length = defaultdict(list)
        for sequence in sequences:
            if all(target in targets for _, target in sequence):
                by_length[len(sequence)].append([(letters[a], targets[b]) for a, b in sequence])
        for words in by_length.values():
            yield from torch.tensor(words).split(BATCH)

    def learn(self, sequences, epochs, rate, dropout):
        draw, batches = random.Random(0), []
        for _ in range(epochs):
            epoch = list(self.batches(draw.sample(sequences, len(sequences))))
            batches += draw.sample(epoch, len(epoch))
        self.dropout.p = dropout
        optimiser = torch.optim.AdamW(self.parameters(), rate, weight_decay=0.05, fused=True)
        for step, batch in enumerate(batches):
            optimiser.param_groups[0]["lr"] = rate * min(step / 30, 1 - step / len(batches))
            scores = self(batch[..., 0]).flatten(0, 1)
            loss = nn.functional.cross_entropy(scores, batch[..., 1].flatten(), reduction="sum")
            optimiser.zero_grad()
            (loss / BATCH).backward()
            optimiser.step()

    def save(self, path):
        arrays = {"letters": self.letters, "targets": [" ".join(each) for each in self.targets]}
        for name, weights in self.state_dict().items():
            scale = weights.abs().amax(-1, keepdim=True) / 127
            arrays[name] = (weights / scale).round().to(torch.int8).numpy()
            arrays[f"{name}.scale"] = scale.numpy()
        np.savez_compressed(path, **arrays)
