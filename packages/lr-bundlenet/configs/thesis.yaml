# The Bundle Network of Demelas (2025) as it is written, for a GPU. For its learned η, name ThesisEtaNetwork.
data:
  source: MC-SML-40
  batch_size: 1
model:
  policy:
    class_path: ThesisBundleNetwork
  unrolled_batches: null
  unrolled_steps: 10
  zero_share: 1
  learning_rate: 0.00001
  optimiser: adam
  decay_steps: 100000
trainer:
  max_epochs: 100
  gradient_clip_val: 5
