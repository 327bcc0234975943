# What `./dev` installs into .tools when the machine lacks it.
channels:
  - conda-forge
dependencies:
  - rust=1.96.0
  - rust-std-wasm32-unknown-unknown=1.96.0
  - binaryen
  - ffmpeg
  - postgresql
  - c-compiler
  - pip
  - geckodriver
  - seaweedfs
