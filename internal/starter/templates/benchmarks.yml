name: {{yaml .Name}}

on:
  push:
    branches: [{{yaml .Branch}}]
  pull_request:
  merge_group:

permissions:
  contents: read # fetch the base commit
  actions: read # read baselines
  checks: write
  pull-requests: write

jobs:
  bench:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
{{- if .Host}}{{range .Steps}}
  {{- if .Run}}
      - run: {{.Run}}
  {{- else}}
      - uses: {{.Uses}}
        with:
          {{.Input}}: {{if .File}}{{yaml (join $.Dir .File)}}{{else}}{{yaml .Value}}{{end}}
  {{- end}}
{{- end}}{{end}}
      - uses: {{.Action}}{{if .Host}}/host{{end}}@{{.Ref}}
{{- if ne .Dir "."}}
        with:
          working-directory: {{yaml .Dir}}
{{- end}}
