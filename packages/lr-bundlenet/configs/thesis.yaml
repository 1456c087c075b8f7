# The Bundle Network as Demelas (2025) trains it, for a GPU: a wide sampled state, from 0, on the unrolled loss alone.
data:
  source: MC-SML-40
  batch_size: 16
model:
  policy:
    class_path: BundleNetwork
    init_args: {width: 128, keys: 128, slots: 101, sampling: true}
  unrolled_batches: 1000000000
  unrolled_steps: 10
  zero_share: 1
  learning_rate: 0.00001
trainer:
  max_epochs: 100
  gradient_clip_val: 5
