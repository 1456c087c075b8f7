import os

import torch

# Triton reads this when a kernel is defined.
os.environ.setdefault("TRITON_INTERPRET", "0" if torch.cuda.is_available() else "1")
