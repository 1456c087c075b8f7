# For a folder of models with MIP blocks, where each oracle call is dear. Give --data.source.
data:
  batch_size: 1
  validation_count: 10
model:
  learning_rate: 0.005
  network:
    class_path: Corrector
    init_args: {scored_rounds: 1}
trainer:
  max_epochs: 4
