# What `./dev train` installs into target/train-env. Nothing else needs it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch-cpu=2.10.0
  - onnx=1.21.0
  - numpy=2.5.4
