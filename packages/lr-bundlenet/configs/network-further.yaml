# The second run for the shipped network model, on larger problems. Give the first run's model as --model.file.
data:
  source: [MC-SML-VAR, MC-BIG-VAR, MIXED-NETWORK]
  count: 400
  seed: 1
  batch_size: 1
  validation_count: 20
model:
  unrolled_batches: 0
  population: 40
  noise: 0.04
  zero_share: 0.1
  learning_rate: 0.005
trainer:
  max_epochs: 1
  val_check_interval: 0.125
