# The shipped Bundle Network for network design. The unrolled loss only worsens its first weights, so it is skipped.
data:
  source: [MC-SML-40, MC-BIG-40, MIXED-NETWORK]
  count: 600
  batch_size: 1
  validation_count: 20
model:
  unrolled_batches: 0
  population: 40
  zero_share: 0.2
  learning_rate: 0.007
trainer:
  max_epochs: 1
  val_check_interval: 0.1
