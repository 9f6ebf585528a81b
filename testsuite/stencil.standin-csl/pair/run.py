"""Numbers the elements from 0 to 255, and prints each one that the launch changes."""

import numpy as np
from wafer import transform

before = np.arange(256, dtype=np.float32).reshape(2, 128)
after = transform(before)
print(*(f"{x}.{i}={after[x, i]:g}" for x, i in np.argwhere(after != before)))
