PREFIX ?= $(HOME)/.local
ABOARD = "$(PREFIX)/bin/aboard"

# Many tests wait for a timer, so more run at once than a small machine has cores.
THREADS ?= 4
# Each live test runs whole harnesses, which are slow to answer when many share the processor.
LIVE_THREADS ?= 2
IGNORED_TESTS = scripts/loopback-only cargo test --locked --offline --test it -- --ignored --test-threads=$(LIVE_THREADS)
# The tests of what the server stores, a second time. Those of delivery mostly wait for timers, and join them in test-long.
ON_POSTGRES = authority:: board:: code::requested devices:: promises::formats::what storage:: team:: work:: --skip live:: --skip storage::outages:: --skip github_description --skip with_5000 --skip on_a_terminal
# CI has time for little more than one wake in each of these. Most need many seconds of the processor for each start.
SLOW = opencode omp pi copilot plain_copilot qwen plain_qwen kilo gemini
# The live tests that would make CI too long.
LONG = $(addprefix ::,$(SLOW)) live::acp:: live::ring:: \
	live::drivers:: a_long_turn_and_a_burst reaches_a_worktree::claude locks_nobody_out::codex \
	uninstall_stops_it::codex read_only_stays_so trusted_only_now whose_queue_esc_has_paused \
	a_stall_has_the_last_words an_edit_is_shown_before three_features_reach
# Those of theirs that CI runs all the same.
SLOW_HARNESSES_IN_CI = $(addprefix a_message_wakes_an_idle_session::,$(SLOW)) copilot_is_not_held_up fits_the_schema \
	can_be_resumed_captured_and_opened::omp
# Each suite runs as far as this machine has the tools for it. What is left out is noted in this file.
export ABOARD_LEFT_OUT = $(CURDIR)/target/left-out
HARNESSES = node tmux claude claude-oldest codex omp bun opencode
SLOW_NEEDS = $(HARNESSES) node22 pi=::pi copilot=::copilot qwen=::qwen kilo=::kilo gemini=live::acp::
LIVE_NEEDS = $(HARNESSES) ntfy=live::ntfy:: chromium=live::view:: \
	bwrap=live::managed:: bwrap=live::sandbox:: socat=live::sandbox::
SECTIONS ?= commands wakes idle history posts scale crowd bounds postgres churn
BENCH = scripts/loopback-only cargo bench --quiet --locked --offline --bench speed --

.PHONY: run install dist test-dist test test-view test-long check-macos test-git build-tests lint soak soak-random soak-rounds bench fuzz-api live test-tools ui

run: install
	@$(ABOARD) init --allow-commands || echo "Going on without setting up the harnesses. To do that later: aboard init --allow-commands"
	@$(ABOARD) up
	@$(ABOARD) invite

install:
	@echo "Building aboard. The first build takes about ten minutes on two cores, and the last step is silent for several."
	cargo install --locked --force --path . --root "$(PREFIX)"
	@scripts/write-manual "$(PREFIX)"
	@scripts/offer-path "$(PREFIX)/bin"

dist:
	built=$$(scripts/build-release) && scripts/dist "$$built" target/dist
	scripts/dist-npm target/dist

# Installs the release's own programs, from an archive and from npm, where `make test` installs a debug build.
test-dist:
	built=$$(scripts/build-release) && ABOARD_RELEASE_PROGRAMS="$$built" \
		cargo test --locked --test it -- --include-ignored release::archive:: release::npm::

test: test-tools
	@mkdir -p target && : >"$$ABOARD_LEFT_OUT"
	cargo test --locked -- --test-threads=$(THREADS)
	scripts/needs "the board view" node chromium firefox -- $(MAKE) test-view
	scripts/needs "the store on PostgreSQL" initdb -- scripts/with-postgres cargo test --locked --lib -- --ignored store::
	scripts/needs "the suites on PostgreSQL" initdb pgbouncer=storage::pooler:: -- \
		scripts/with-postgres cargo test --locked --test it -- --include-ignored --test-threads=$(THREADS) $(ON_POSTGRES)
	scripts/needs "the live tests" $(LIVE_NEEDS) -- $(IGNORED_TESTS) live:: $(addprefix --skip ,$(LONG))
	scripts/needs "the live tests of the other harnesses" $(SLOW_NEEDS) -- $(IGNORED_TESTS) $(SLOW_HARNESSES_IN_CI)
	scripts/needs "the release and the manual" node tmux strace=release::offline:: strace=delivery::cost:: -- \
		$(IGNORED_TESTS) board::daily:: delivery::cost:: manual:: network::certificates:: release:: starting::preparing:: --skip a_git_url
	@[ "$$(uname)" = Linux ] || echo "Left out, for want of Linux: the tests marked cfg(target_os)" >>"$$ABOARD_LEFT_OUT"
	@echo "All that ran has passed." && cat "$$ABOARD_LEFT_OUT"

test-view: ui/node_modules/.package-lock.json
	cd ui && ../scripts/loopback-only npm test --silent

test-long: test-tools build-tests
	$(IGNORED_TESTS) $(LONG) $(addprefix --skip ,soak:: $(SLOW_HARNESSES_IN_CI))
	scripts/with-postgres cargo test --locked --test it -- --ignored --test-threads=$(THREADS) storage::outages::
	released=$$(scripts/released-binary) && ABOARD_RELEASED_BINARY="$$released" $(IGNORED_TESTS) promises::versions::
	file=$$(scripts/github-description) && ABOARD_GITHUB_DESCRIPTION="$$file" $(IGNORED_TESTS) work::github_description::
	initdb=$$(scripts/newest-postgres) && export ABOARD_TEST_INITDB="$$initdb" && \
		scripts/with-postgres cargo test --locked --lib -- --ignored store:: && \
		scripts/with-postgres cargo test --locked --test it -- --include-ignored --test-threads=$(THREADS) delivery:: $(ON_POSTGRES)

# Crates cannot be fetched from inside the namespace.
build-tests:
	cargo test --locked --no-run

# Not in `test`, because it installs the last commit and not what is being worked on.
test-git:
	cargo test --locked --test it -- --ignored a_git_url

lint: test-tools node_modules/.package-lock.json ui/node_modules/.package-lock.json
	cargo fmt --check
	shellcheck .ci/run install.sh packaging/npm/launcher scripts/*
	scripts/check-workflows
	cargo clippy --locked --all-targets -- --deny warnings
	cargo build --locked
	npm run --silent --prefix ui lint
	npm run --silent lint

check-macos:
	scripts/check-macos

ui: ui/node_modules/.package-lock.json
	npm run --silent --prefix ui build

# Not `npm ci`, which refuses a lock file that lacks omp's optional native packages for other platforms.
node_modules/.package-lock.json: package-lock.json
	npm install --no-save --loglevel=error
	@touch $@

ui/node_modules/.package-lock.json: ui/package-lock.json
	npm ci --prefix ui --loglevel=error

soak: test-long soak-random soak-rounds

soak-random:
	seed=$${SEED:-$$(date +%s)} && echo "SEED=$$seed" && \
		ACCESS_SEED=$$seed cargo test --locked --test it team::random_acts:: && \
		SIMULATION_SEED=$$seed PROPTEST_CASES=$${PROPTEST_CASES:-2000} cargo test --locked --lib simulation

# Each harness spends much of a round waiting, so all run at once.
soak-rounds: LIVE_THREADS = 4
soak-rounds: test-tools build-tests
	$(IGNORED_TESTS) --nocapture soak::

bench: test-tools
	scripts/install-hcom
	cargo bench --locked --bench speed --no-run
	$(foreach section,$(SECTIONS),$(if $(filter postgres,$(section)),scripts/with-postgres --durable) $(BENCH) $(section) &&) true

fuzz-api:
	cargo build --locked
	scripts/fuzz-api target/debug/aboard

# Each part runs if its variable is set.
live:
	@test -n "$$CLAUDE_CODE_OAUTH_TOKEN$$LIVE_GITHUB_URL$$LIVE_GITLAB_URL" || { \
		echo "make live talks to real services. Export at least one of:"; \
		echo "  CLAUDE_CODE_OAUTH_TOKEN  what 'claude setup-token' prints, for real models"; \
		echo "  LIVE_GITHUB_URL          a pull request that has checks, with LIVE_GITHUB_TOKEN if it is private"; \
		echo "  LIVE_GITLAB_URL          a merge request that has a pipeline, with LIVE_GITLAB_TOKEN if it is private"; \
		exit 1; }
	test -z "$$LIVE_GITHUB_URL" || cargo test --locked --test it -- --ignored --nocapture real_forges::github
	test -z "$$LIVE_GITLAB_URL" || cargo test --locked --test it -- --ignored --nocapture real_forges::gitlab
	test -z "$$CLAUDE_CODE_OAUTH_TOKEN" || { scripts/install-test-tools && cargo test --locked --test it -- --ignored real_models::; }

test-tools:
	scripts/install-test-tools
