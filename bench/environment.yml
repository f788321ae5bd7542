# The peers that `pnpm bench` measures against, and that the fixture scripts use.
# Python is 3.14 because onnxruntime has no build for 3.15.
channels:
  - conda-forge
dependencies:
  - python=3.14
  - numpy
  - scipy
  - scikit-learn
  - pandas
  - pyarrow
  - threadpoolctl
  - hmmlearn
  - pymatreader
  - h5py
  - python-picard
  - pytorch-cpu
  - torchvision
  - safetensors
  - liblsl
  - libopenblas # For the BLAS tier of @mi/tfjs-backend; the peers use MKL.
  - pip
  - pip:
      - asammdf
      - cantools
      - dynamax
      - mcap
      - mne
      - onnx
      - onnxruntime
      - pomegranate
      - pyriemann
      - pylsl
      - python-can
