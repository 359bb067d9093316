version: "2"
run:
  tests: true
  build-tags: [sqlite_fts5, e2e]
linters:
  default: standard
  enable: [copyloopvar, errorlint, misspell, nilerr, rowserrcheck, unconvert, wastedassign]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
