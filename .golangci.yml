version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - ineffassign
    - misspell
    - revive
    - unconvert
    - unparam
  settings:
    misspell:
      ignore-rules:
        - rela # ELF's word
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: indent-error-flow
        - name: unused-parameter
        - name: redefines-builtin-id
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
