# The shipped model for assignment.
data:
  source: [MIXED-ASSIGNMENT]
  count: 24000
  batch_size: 4
  validation_count: 200
model:
  learning_rate: 0.005
trainer:
  max_epochs: 1
  val_check_interval: 0.125
