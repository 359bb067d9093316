GO ?= go
PREFIX ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)

# go-sqlite3 compiles FTS5 in only with this tag.
TAGS := -tags sqlite_fts5
LINTER_VERSION := v2.15.0
LINTER := .tools/golangci-lint-$(LINTER_VERSION)/golangci-lint

.PHONY: build runtime model install uninstall dist release-check cross test race vet lint architecture demo torture bench eval e2e docs clean

BUILD = $(GO) build $(TAGS),urfave_cli_no_docs -o bin/
LINK_FLAGS = -s -w -X main.version=$(VERSION)
# The man page is written here, since the programs leave out the library's converter.
MAN_PAGE = $(GO) run $(TAGS) $(1) ./internal/dev/manpage '$(VERSION)' >bin/agent-kernel.1

# Loading shared libraries is a fifth of a hook's time, so the hook is linked statically where the C library allows it.
# The linker's warning about dlopen concerns SQLite extensions, which are never loaded.
# The programs are then copied, as an install does: on Linux a file fresh from the linker starts over a millisecond slower.
build:
	$(BUILD) -ldflags '$(LINK_FLAGS)' ./cmd/agent-kernel
	$(BUILD) -ldflags '$(LINK_FLAGS) -linkmode external -extldflags -static' ./cmd/agent-kernel-hook 2>/dev/null || \
		$(BUILD) -ldflags '$(LINK_FLAGS)' ./cmd/agent-kernel-hook
	@for program in bin/agent-kernel bin/agent-kernel-hook; do cp $$program $$program.new && mv $$program.new $$program || exit 1; done
	$(call MAN_PAGE)

# The library that runs the model for search by meaning. `make install` takes it along if it is there.
runtime:
	@GO='$(GO)' sh scripts/runtime.sh

# The tests of search by meaning need the model too. The program downloads it, into a home of its own.
MODEL_HOME := .tools/model-home
model: build runtime
	AGENT_KERNEL_HOME='$(CURDIR)/$(MODEL_HOME)' bin/agent-kernel semantic enable

install: build
	@sh scripts/install.sh '$(DESTDIR)$(PREFIX)'

uninstall:
	@sh scripts/install.sh --uninstall '$(DESTDIR)$(PREFIX)'

# An archive holds no path of the machine that built it, and no copy of the C library, whose licence would then bind it.
DIST ?= dist
TRIMPATH ?= -trimpath
dist: runtime
	$(BUILD) $(TRIMPATH) -ldflags '$(LINK_FLAGS)' ./cmd/agent-kernel ./cmd/agent-kernel-hook
	$(call MAN_PAGE,$(TRIMPATH))
	@GO='$(GO)' DIST='$(DIST)' sh scripts/dist.sh

release-check: runtime
	@test -d $(MODEL_HOME)/models/all-MiniLM-L6-v2 || $(MAKE) model
	@sh scripts/release-check.sh

PLATFORMS ?= darwin/arm64 windows/amd64
cross:
	@GO='$(GO)' sh scripts/cross.sh $(PLATFORMS)

# internal/dev/modeltest looks for the same files. Go itself names skipped tests only when it is verbose.
HAS_MODEL = $(and $(wildcard $(MODEL_HOME)/models/all-MiniLM-L6-v2),$(wildcard bin/libonnxruntime.* bin/onnxruntime.dll))
SKIPPED = SKIPPED: the tests that need the real model and ONNX Runtime. `make model` downloads both.
test:
	$(GO) test $(TAGS) -timeout 30m ./...
	@$(if $(HAS_MODEL),,echo '$(SKIPPED)')

# The packages that start goroutines of their own.
CONCURRENT := ./db ./search/... ./ingest ./export ./internal/hook ./internal/guard ./internal/mcp ./internal/web/... ./internal/architecture/scan
race:
	$(GO) test $(TAGS) -race -timeout 30m $(CONCURRENT)

# An input that fails is saved under the package's testdata/fuzz, where `make test` runs it from then on.
.PHONY: fuzz
FUZZTIME ?= 30s
FUZZWORKERS ?= 1
PACKAGES ?= ./...
fuzz:
	@GO='$(GO)' FUZZTIME='$(FUZZTIME)' FUZZWORKERS='$(FUZZWORKERS)' sh scripts/fuzz.sh $(PACKAGES)

vet:
	$(GO) vet $(TAGS) ./...

lint: $(LINTER)
	$(LINTER) run ./...

$(LINTER):
	GOBIN='$(CURDIR)/$(dir $(LINTER))' $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)

# Holds this project to the layers in .agent-kernel/architecture/policy.json.
architecture: build
	AGENT_KERNEL_HOME='$(CURDIR)/bin/home' bin/agent-kernel architecture check --strict --no-write

demo: build
	@sh scripts/demo.sh

# ARGS goes to the tool, as in: make bench ARGS='-records 10000'
bench: build
	$(GO) build $(TAGS) -o .tools/ ./internal/dev/bench
	.tools/bench $(ARGS)

# The long form of the tests that kill, crowd and starve the program. ARGS can be -seed N.
torture:
	$(GO) test $(TAGS) -count=1 -timeout 60m -v -run Torture ./cmd/agent-kernel -long $(ARGS)

# Scores search on labelled queries, and the hooks on recorded sessions. ARGS='-model FOLDER' adds meaning.
eval:
	@test -n '$(DATA)' || { echo 'usage: make eval DATA=folder [SETS="name=episode ..."]; see docs/figures.md' >&2; exit 1; }
	LD_LIBRARY_PATH='$(CURDIR)/bin'"$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH}" $(GO) run $(TAGS) ./internal/dev/eval $(ARGS) '$(DATA)' $(SETS)

# Runs the real agent clients against a scripted model, the real hook managers, and the page in a browser.
# It needs Linux, Node.js 20, unshare, ip, script,
# chromium (or E2E_CHROMIUM) and 1.4 GB for the clients. E2E_SHOTS names a folder for screenshots.
CLIENTS ?= .tools/clients
MANAGERS ?= .tools/managers
e2e: build $(CLIENTS)/node_modules/.bin/copilot $(MANAGERS)/node_modules
	E2E_BIN='$(CURDIR)/bin' E2E_CLIENTS='$(abspath $(CLIENTS))' E2E_MANAGERS='$(abspath $(MANAGERS))' \
		$(GO) test $(TAGS),e2e -count=1 -timeout 30m -v $(ARGS) ./internal/dev/e2e

# The target is the client that was added last, so that a folder without it is completed.
$(CLIENTS)/node_modules/.bin/copilot:
	npm install --prefix '$(CLIENTS)' --no-audit --no-fund --save-exact \
		@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 opencode-ai@1.19.5 \
		@github/copilot@1.0.102

# Their install scripts stay off, since they would write hooks into this checkout.
$(MANAGERS)/node_modules:
	npm install --prefix '$(MANAGERS)' --no-audit --no-fund --save-exact --ignore-scripts \
		husky@9.1.7 husky8@npm:husky@8.0.3 lefthook@2.3.3 simple-git-hooks@2.14.0

# Rewrites the generated files: docs/commands.md, the plugin's hooks and the lists of promised commands, keys and tools.
docs:
	UPDATE_DOCS=1 $(GO) test $(TAGS) ./internal/cli ./plugin
	UPDATE_DOCS=1 $(GO) test $(TAGS) -run Promised ./cmd/agent-kernel

clean:
	rm -rf bin dist .tools
