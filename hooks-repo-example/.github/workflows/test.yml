name: test

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    env:
      # hookfw is not on PyPI, so this must be the git URL of a copy of it.
      HOOKFW_URL: git+https://github.com/YOUR-ORG/hookfw
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install "$HOOKFW_URL" pytest
      - run: hookfw validate
      - run: hookfw test
      - run: python -m pytest
