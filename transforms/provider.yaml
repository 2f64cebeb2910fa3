# Gives Beam YAML the transform CountWords. See docs/yaml.md.
- type: python
  config: {}
  transforms:
    CountWords: beamcount.transforms.count_words.CountWords
