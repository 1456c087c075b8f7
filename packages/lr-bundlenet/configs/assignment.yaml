# The shipped Bundle Network for assignment. The unrolled loss only worsens its first weights, so it is skipped.
data:
  source: [GA-10-100, GA-20-400, MIXED-ASSIGNMENT]
  count: 700
  batch_size: 1
  validation_count: 20
model:
  unrolled_batches: 0
  horizon: 50
  population: 40
  zero_share: 0.1
  learning_rate: 0.025
trainer:
  max_epochs: 1
  val_check_interval: 0.1
