# The shipped model for network design.
data:
  source: [MIXED-NETWORK]
  count: 12000
  batch_size: 1
  validation_count: 60
model:
  learning_rate: 0.003
  network:
    class_path: Corrector
    init_args: {core: null}
trainer:
  max_epochs: 1
  val_check_interval: 0.125
