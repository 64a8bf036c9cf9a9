# Everything needs Go, git and make, and "make test" also Chromium and ssh. Other programs come from
# PATH if they are new enough there, and are otherwise installed in the user's cache directory.

export CGO_ENABLED := 0
# SOPS links Google's storage client. The tag leaves out its gRPC modules, which would slow down every start.
export GOFLAGS := -tags=disable_grpc_modules $(shell go env GOFLAGS)

DEV := .dev/dev
TEST_PROGRAMS := terraform tofu etcd kube-apiserver kube-controller-manager kube-scheduler kubectl kwok helm helm4 actionlint

# The acceptance tests take longest, so they start first.
PACKAGES ?= ./internal/test/acceptance ./...
# Not "?=": only the command line may set it, since many environments have a VERSION of their own.
VERSION :=

.DEFAULT_GOAL := help
.PHONY: help demo sandbox build package install test test-unit test-race sweep test-controllers bench lint docs $(DEV)

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' GNUmakefile

demo: $(DEV) ## Watch plans, a rollback, drift and a destroy on a throwaway cluster; writes demo-report.html
	@exec $(DEV) demo

sandbox: $(DEV) ## Run a cluster and a git server to experiment with (SANDBOX_DIR=...)
	@exec $(DEV) sandbox "$(SANDBOX_DIR)"

build: ## Build ./terraform-provider-gitops
	go build -o terraform-provider-gitops .

package: ## Write this machine's archive, the manifest and the checksums to dist/ (VERSION=...)
	go run ./internal/tools/release -version '$(VERSION)' package

install: ## Put the provider where terraform init and tofu init find it (VERSION=...)
	go run ./internal/tools/release -version '$(VERSION)' install

# The tests keep dozens of processes busy. Linux switches between them less often if they are a batch, and if their
# timers may be two milliseconds late. Elsewhere this does nothing.
AS_BATCH = { echo 2000000 >/proc/self/timerslack_ns; chrt --batch --pid 0 $$$$; } 2>/dev/null;

# The programs come first, so that installing them counts against no test's timeout. Vetting is left to lint.
test: $(DEV) ## Run the unit and acceptance tests (PACKAGES=..., TESTARGS='-run Drift')
	@$(DEV) prerequisites
	@$(DEV) program $(TEST_PROGRAMS) >/dev/null
	@$(AS_BATCH) $(DEV) test "$(PACKAGES)" -vet=off -count=1 -timeout 30m -parallel 8 $(TESTARGS)

# With -short, a test that needs a cluster, a browser or an installed program skips itself.
UNIT_PACKAGES = $$(go list $(PACKAGES) | grep -v /internal/test/acceptance)

# Several packages mostly wait for git or a timer, so more run at once than a small machine has cores.
test-unit: $(DEV) ## Run the tests that need no cluster, browser or installed program (PACKAGES=..., TESTARGS=...)
	@$(DEV) test "$(UNIT_PACKAGES)" -vet=off -short -p 8 $(TESTARGS)

# These have the most goroutines at work on shared data: parallel resources, applications and writes,
# Leases, watches that break, and both controllers.
RACE_TESTS := TestTheResourcesOfAPlanShare|TestTheRequestsOfASet|TestSetKeepsItsFinishedApplications|TestTwoLiveRuns
RACE_TESTS := $(RACE_TESTS)|TestApplyOutlastsFaults|TestArgoCDNestedApplications|TestArgoCDSet$$|TestFluxSet

test-race: export CGO_ENABLED := 1
test-race: $(DEV) ## Run the unit tests and the most concurrent acceptance tests with the race detector (needs gcc)
	@$(DEV) program $(TEST_PROGRAMS) >/dev/null
	go test -race -short -timeout 20m $(UNIT_PACKAGES)
	go test -race -count=1 -timeout 20m -parallel 4 ./internal/test/acceptance -run '^($(RACE_TESTS))'

sweep: $(DEV) ## Fail every write of a create, an update and a destroy in every way (TESTARGS=-sweep.width=4)
	@$(DEV) program $(TEST_PROGRAMS) >/dev/null
	go test -count=1 -timeout 2h ./internal/test/acceptance -v -run '^TestSweep$$' -sweep.all $(TESTARGS)

# Argo CD listens on every interface, so with a directory of programs the tests get a network namespace
# with only loopback. Whatever needs the network is installed and downloaded before they enter it.
ONLY_LOOPBACK = unshare --net $$([ "$$(id -u)" = 0 ] || echo --map-root-user) \
	sh -c 'PATH="$$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$$@"' sh
# Not every shell expands the tilde in "make test-controllers GITOPS_CONTROLLERS=~/kubeconfig".
CONTROLLERS = $(abspath $(patsubst ~/%,$(HOME)/%,$(GITOPS_CONTROLLERS)))

test-controllers: PACKAGES = ./internal/test/acceptance
test-controllers: $(DEV) ## Test against the real Argo CD and Flux (GITOPS_CONTROLLERS=<programs or kubeconfig>, TESTARGS=...)
	@test -d "$(CONTROLLERS)/crds" || test -f "$(CONTROLLERS)" || { echo 'Set GITOPS_CONTROLLERS to a directory of programs or to a kubeconfig;' \
		'"go doc ./internal/test/cluster/controllers" has the details.' >&2; exit 1; }
	@$(DEV) program $(TEST_PROGRAMS) >/dev/null
	go list -deps -test . $(PACKAGES) >/dev/null
	GITOPS_CONTROLLERS="$(CONTROLLERS)" GOPROXY=off $(if $(wildcard $(CONTROLLERS)/crds),$(ONLY_LOOPBACK)) \
		go test -count=1 -timeout 20m -parallel 4 $(PACKAGES) -v -run 'ArgoCD|Flux' $(TESTARGS)

bench: ## Time plans and applies beside the Helm provider (ROWS=plan,create RUNS=1 PEERS=false)
	go build -o .dev/bench ./internal/test/cluster/cmd/bench
	@exec .dev/bench -rows '$(ROWS)' -runs '$(or $(RUNS),5)' -peers='$(or $(PEERS),true)'

lint: $(DEV) ## Run go vet and golangci-lint
	go vet $(PACKAGES)
	lint=$$($(DEV) program golangci-lint) && "$$lint" run $(PACKAGES)

# tfplugindocs takes Terraform from PATH, and downloads one if there is none.
docs: $(DEV) ## Generate docs/ from the schema, templates/ and examples/
	terraform=$$($(DEV) program terraform) && tfplugindocs=$$($(DEV) program tfplugindocs) && \
		PATH="$${terraform%/*}:$$PATH" CHECKPOINT_DISABLE=1 "$$tfplugindocs" generate --provider-name gitops

# Built, because "go run" does not pass signals on.
$(DEV):
	CGO_ENABLED=0 go build -o $@ ./internal/test/cluster/cmd/dev
