# The shipped η rule, for both families.
data:
  source: [MC-SML-40, MC-BIG-40, MIXED-NETWORK, MIXED-ASSIGNMENT]
  count: 400
  batch_size: 1
  validation_count: 20
model:
  policy: EtaNetwork
  unrolled_batches: 100
  unrolled_steps: 25
  population: 16
  noise: 0.07
  zero_share: 0.2
  learning_rate: 0.007
trainer:
  max_epochs: 1
  val_check_interval: 0.1
