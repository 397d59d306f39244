version: "2"
run:
  build-tags: [servers, heavy]
linters:
  default: standard
  enable: [depguard, errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam]
  settings:
    misspell:
      ignore-rules: [analyses]
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    # Each layer imports only those below it: see docs/internals/architecture.md.
    depguard:
      rules:
        model:
          files: ["${config-path}/model/**", "!$test"]
          list-mode: lax
          allow: [riffle/model]
          deny: [{ pkg: riffle/, desc: model is the lowest layer }]
        utilities:
          files: ["${config-path}/internal/sliceutil/**", "${config-path}/internal/textdecode/**", "${config-path}/internal/textformat/**", "${config-path}/internal/tomlfile/**", "${config-path}/internal/editor/**", "${config-path}/themes/**", "!$test"]
          list-mode: lax
          allow: [riffle/model, riffle/internal/sliceutil, riffle/internal/textdecode, riffle/internal/textformat, riffle/internal/tomlfile]
          deny: [{ pkg: riffle/, desc: a utility knows no layer above model }]
        rank-and-store:
          files: ["${config-path}/rank/**", "${config-path}/store/**", "!$test"]
          list-mode: lax
          allow: [riffle/model, riffle/rank]
          deny: [{ pkg: riffle/, desc: rank and store build on model alone }]
        importer:
          files: ["${config-path}/importer/**", "!**/importertest/**", "!$test"]
          list-mode: lax
          allow: [riffle/model, riffle/importer, riffle/internal/textdecode, riffle/internal/tomlfile]
          deny: [{ pkg: riffle/, desc: the importer builds on model alone }]
        catalog:
          files: ["${config-path}/internal/catalog/**", "!$test"]
          list-mode: lax
          allow: [riffle/model, riffle/rank, riffle/store, riffle/importer, riffle/internal/sliceutil, riffle/internal/textdecode, riffle/internal/textformat, riffle/internal/catalog]
          deny: [{ pkg: riffle/, desc: the catalog is below every query and write }]
        lake:
          files: ["${config-path}/internal/lake/**", "!$test"]
          list-mode: lax
          allow: [riffle/model, riffle/rank, riffle/store, riffle/importer, riffle/internal/sliceutil, riffle/internal/textdecode, riffle/internal/textformat, riffle/internal/catalog, riffle/internal/lake]
          deny: [{ pkg: riffle/, desc: a lake implements the catalog and knows nothing above it }]
        writes:
          files: ["${config-path}/internal/ingest/**", "${config-path}/internal/notes/**", "${config-path}/internal/jobs/**", "!$test"]
          list-mode: lax
          allow: [riffle/model, riffle/rank, riffle/store, riffle/importer, riffle/internal/sliceutil, riffle/internal/textdecode, riffle/internal/textformat, riffle/internal/catalog, riffle/internal/ingest, riffle/internal/notes, riffle/internal/jobs]
          deny: [{ pkg: riffle/, desc: writes are below the analyses }]
        analysis:
          files: ["${config-path}/internal/analysis/**", "!$test"]
          list-mode: lax
          allow: [riffle/model, riffle/importer, riffle/internal/sliceutil, riffle/internal/textdecode, riffle/internal/textformat, riffle/internal/catalog, riffle/internal/ingest, riffle/internal/notes, riffle/internal/analysis]
          deny: [{ pkg: riffle/, desc: an analysis returns data from any back end }]
        report:
          files: ["${config-path}/internal/report/**", "!$test"]
          list-mode: lax
          allow: [riffle/model, riffle/rank, riffle/importer, riffle/internal/sliceutil, riffle/internal/textdecode, riffle/internal/textformat, riffle/internal/catalog, riffle/internal/ingest, riffle/internal/notes, riffle/internal/jobs, riffle/internal/lake, riffle/internal/analysis, riffle/internal/report]
          deny: [{ pkg: riffle/, desc: a report knows no operation or front end }]
        operation:
          files: ["${config-path}/internal/operation/**", "!$test"]
          list-mode: lax
          allow: [riffle/model, riffle/importer, riffle/internal/sliceutil, riffle/internal/textdecode, riffle/internal/textformat, riffle/internal/catalog, riffle/internal/ingest, riffle/internal/notes, riffle/internal/analysis, riffle/internal/report]
          deny: [{ pkg: riffle/, desc: an operation knows no front end or back end }]
        front-ends:
          files: ["${config-path}/tui/**", "${config-path}/internal/cli/**", "${config-path}/internal/server/**", "!$test"]
          deny: [{ pkg: riffle/store, desc: use the catalog }]
        below-the-command-line:
          files: ["${config-path}/tui/**", "${config-path}/internal/server/**", "${config-path}/internal/config/**", "${config-path}/internal/demo/**", "!$test"]
          deny: [{ pkg: riffle/internal/cli, desc: the command line starts the other front ends }]
        explorer:
          files: ["${config-path}/tui/**", "!$test"]
          deny: [{ pkg: riffle/internal/server, desc: the server starts the explorer }]
        screens:
          files: ["${config-path}/tui/*/**", "!$test"]
          deny: [{ pkg: riffle/tui$, desc: a screen reaches the root model only through screen.Host }]
  exclusions:
    presets: [comments, std-error-handling]
formatters:
  enable: [gofmt]
