# The model of Demelas (2025) as it is written, for a GPU. For the GA sets, take depth 3 and a rate of 1e-5.
data:
  source: MC-SML-40
  batch_size: 1
  validation_count: 200
  workers: 4
model:
  learning_rate: 0.0001
  decay_steps: 100000
  network:
    class_path: ThesisGnn
    init_args: {width: 250, hidden: 1000, depth: 5, dropout: 0.25, samples: 5, as_written: true}
trainer:
  max_epochs: 300
  gradient_clip_val: 5
