packages:
  - packages/*
  - examples/*
  - bench

verifyDepsBeforeRun: install

# Every dependency works as shipped, so none may run an install script.
allowBuilds:
  core-js: false
  esbuild: false
  koffi: false
  msgpackr-extract: false
  protobufjs: false
  webgpu: false
