version: 2
project_name: riffle

before:
  hooks:
    - go run ./internal/manual build
    - go run ./internal/notices build/THIRD_PARTY_NOTICES.txt

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X riffle/internal/cli.version={{.Version}}"]
    mod_timestamp: "{{.CommitTimestamp}}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - README.md
      - CHANGELOG.md
      - docs
      - { src: build/THIRD_PARTY_NOTICES.txt, strip_parent: true }
      - { src: build/completions/*, dst: completions }
      - { src: build/man/*, dst: man }

nfpms:
  - formats: [deb, rpm]
    maintainer: The riffle authors
    description: A terminal explorer for data lineage
    section: database
    file_name_template: "{{.ConventionalFileName}}"
    contents:
      - { src: build/man/*, dst: /usr/share/man/man1/ }
      - { src: build/completions/riffle.bash, dst: /usr/share/bash-completion/completions/riffle }
      - { src: build/completions/riffle.fish, dst: /usr/share/fish/vendor_completions.d/riffle.fish }
      - { src: build/completions/_riffle, dst: /usr/share/zsh/vendor-completions/_riffle, packager: deb }
      - { src: build/completions/_riffle, dst: /usr/share/zsh/site-functions/_riffle, packager: rpm }
      - { src: README.md, dst: /usr/share/doc/riffle/README.md }
      - { src: CHANGELOG.md, dst: /usr/share/doc/riffle/CHANGELOG.md }
      - { src: build/THIRD_PARTY_NOTICES.txt, dst: /usr/share/doc/riffle/THIRD_PARTY_NOTICES.txt }
      - { src: docs, dst: /usr/share/doc/riffle/docs, type: tree }

changelog:
  disable: true
