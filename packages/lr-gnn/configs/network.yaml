# The shipped model for network design.
data:
  source: [MIXED-NETWORK]
  count: 6000
  batch_size: 2
  validation_count: 60
model:
  learning_rate: 0.0012
  network:
    class_path: Corrector
    init_args: {core: null}
trainer:
  max_epochs: 1
  val_check_interval: 0.125
