package appset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/forgeserver"
)

// onEachList gives test each generator on each forge, over three rows on pages of two.
func onEachList(t *testing.T, test func(*testing.T, testForge, rowsCase)) {
	t.Parallel()
	for _, generator := range []string{"pullRequest", "scmProvider"} {
		t.Run(generator, func(t *testing.T) {
			t.Parallel()
			onEachForge(t, func(t *testing.T, f testForge) {
				f.SetPageSize(2)
				for _, name := range []string{"a", "b", "shop"} {
					f.SetRepository("acme/"+name, forgeserver.Repository{Branches: map[string][]string{"main": nil}})
				}
				f.SetPullRequests("acme/shop", forgeserver.PullRequest{Number: 1}, forgeserver.PullRequest{Number: 2}, forgeserver.PullRequest{Number: 3})
				if generator == "pullRequest" {
					test(t, f, rowsCase{generator: f.pulls("", ""), print: "{{ .number }}", want: []string{"1", "2", "3"}})
				} else {
					test(t, f, rowsCase{generator: f.repositories("", ""), print: "{{ .repository }}", want: []string{"a", "b", "shop"}})
				}
			})
		})
	}
}

func (c rowsCase) failingWith(parts ...string) rowsCase {
	c.wantError = parts
	return c
}

func answer(status int, body string, headers ...string) forgeserver.Fault {
	return func(_ forgeserver.Kind, w http.ResponseWriter) {
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ": ")
			w.Header().Set(name, value)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestLongListsAreReadToTheEnd(t *testing.T) {
	onEachForge(t, func(t *testing.T, f testForge) {
		var pulls []forgeserver.PullRequest
		var numbers, names []string
		branches := map[string][]string{}
		for i := 1; i <= 201; i++ {
			name := fmt.Sprintf("b%03d", i)
			pulls, numbers, names = append(pulls, forgeserver.PullRequest{Number: i}), append(numbers, strconv.Itoa(i)), append(names, name)
			branches[name] = nil
		}
		f.SetRepository("acme/shop", forgeserver.Repository{Branches: branches})
		f.SetPullRequests("acme/shop", pulls...)
		rowsCase{generator: f.pulls("", ""), print: "{{ .number }}", want: numbers}.check(t, f.world)
		rowsCase{generator: f.repositories("allBranches: true", ""), print: "{{ .branch }}", want: names}.check(t, f.world)
	})
}

func TestAFailureOfAnyRequestIsAnError(t *testing.T) {
	onEachList(t, func(t *testing.T, f testForge, c rowsCase) {
		c.check(t, f.world)
		for request := range f.Requests() {
			f.Next(request, nil)
			f.Next(1, forgeserver.Fail(http.StatusNotImplemented))
			c.failingWith("501", "Try again").check(t, f.world)

			// A default branch that is not found is looked for once more, in the list of branches.
			f.Next(request, nil)
			f.Next(1, forgeserver.Fail(http.StatusNotFound))
			if result, err := Generate(t.Context(), c.set(t), f.world); err == nil && len(result.Applications) != len(c.want) {
				t.Errorf("a 404 to request %d leaves %d applications", request+1, len(result.Applications))
			}
		}
	})
}

func TestARepositoryThatVanishesMidwayIsAnError(t *testing.T) {
	f := startForge(t, forgeserver.GitHub)
	f.SetRepository("acme/shop", forgeserver.Repository{Branches: map[string][]string{"main": nil}})
	f.Next(1, nil)
	f.Next(2, forgeserver.Fail(http.StatusNotFound))
	rowsCase{generator: f.repositories("", ""), wantError: []string{"404", "acme/shop/branches"}}.check(t, f.world)
}

func TestAFailedPathCheckIsAnError(t *testing.T) {
	onEachForge(t, func(t *testing.T, f testForge) {
		f.SetRepository("acme/shop", forgeserver.Repository{Branches: map[string][]string{"main": nil}})
		c := rowsCase{generator: f.repositories("", "filters: [{pathsExist: [k8s]}]")}
		c.check(t, f.world)
		f.Next(f.Requests()-1, nil)
		f.Next(1, forgeserver.Fail(http.StatusNotImplemented))
		c.failingWith("501", "k8s").check(t, f.world)
	})
}

func TestAShortRateLimitIsWaitedOut(t *testing.T) {
	onEachList(t, func(t *testing.T, f testForge, c rowsCase) {
		f.Next(1, forgeserver.SecondaryRateLimit(0))
		f.Next(1, nil)
		f.Next(1, forgeserver.RateLimit(time.Second))
		start := time.Now()
		c.check(t, f.world)
		if waited := time.Since(start); waited < time.Second {
			t.Errorf("waited only %s", waited)
		}
	})
}

func TestPassingFaultsAreRetried(t *testing.T) {
	onEachList(t, func(t *testing.T, f testForge, c rowsCase) {
		f.Next(1, forgeserver.Fail(http.StatusBadGateway))
		f.Next(1, answer(403, `{"message": "You have exceeded a secondary rate limit."}`))
		f.Next(1, nil)
		f.Next(1, answer(200, "[]", "Content-Length: 99"))
		f.Next(1, answer(429, ""))
		c.check(t, f.world)
	})
}

func TestLastingFaultsAreNamed(t *testing.T) {
	t.Parallel()
	for want, fault := range map[string]forgeserver.Fault{
		"502":               forgeserver.Fail(http.StatusBadGateway),
		"does not say when": answer(429, ""),
		"unexpected EOF":    answer(200, "[]", "Content-Length: 99"),
	} {
		f := startForge(t, forgeserver.GitHub)
		f.Next(100, fault)
		rowsCase{generator: f.pulls("", "")}.failingWith(want).check(t, f.world)
	}
}

func TestBadSecondPages(t *testing.T) {
	onEachList(t, func(t *testing.T, f testForge, c rowsCase) {
		elsewhere := startForge(t, f.Kind)
		for want, fault := range map[string]forgeserver.Fault{
			"(in 1h0m0s)":                    forgeserver.RateLimit(time.Hour),
			"(in 10m0s)":                     forgeserver.SecondaryRateLimit(10 * time.Minute),
			"resets at 2199-01-01T00:00:00Z": answer(429, "", "Retry-After: Tue, 01 Jan 2199 00:00:00 GMT"),
			"token has not expired":          forgeserver.Fail(http.StatusForbidden),
			"404":                            forgeserver.Fail(http.StatusNotFound),
			`"*** is revoked"`:               answer(401, `{"message": "`+token+` is revoked"}`),
			"invalid character":              answer(200, "<html>"),
			"it is empty":                    answer(200, ""),
			"lacks a field":                  answer(200, "[null]"),
			"does not lead to page 3":        answer(200, "[]", `Link: <`+elsewhere.URL+`/?cursor=a>; rel="next"`),
			"redirects to another address":   answer(302, "", "Location: "+elsewhere.URL),
		} {
			f.Next(1, nil)
			f.Next(1, fault)
			c.failingWith(want).check(t, f.world)
		}
		f.Next(1, answer(200, "[]", `Link: <`+elsewhere.URL+`/?page=2>; rel="next"`))
		if _, err := Generate(t.Context(), c.set(t), f.world); err != nil || elsewhere.Requests() > 0 {
			t.Errorf("got %v, and %d requests went to another host", err, elsewhere.Requests())
		}
	})
}

func TestAnAnswerIsRepeatedOnlyAfterALogin(t *testing.T) {
	f := startForge(t, forgeserver.Gitea)
	f.Next(1, answer(400, `{"message": "internal matter"}`))
	_, err := Generate(t.Context(), rowsCase{generator: f.pulls("", "")}.set(t), world{access: Access{CACertificate: f.CACertificate}})
	if said := fmt.Sprint(err); !strings.Contains(said, "answers 400") || strings.Contains(said, "internal matter") {
		t.Error(said)
	}
}

func TestWaitingForARateLimitEnds(t *testing.T) {
	onEachList(t, func(t *testing.T, f testForge, c rowsCase) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		f.Next(1, func(kind forgeserver.Kind, w http.ResponseWriter) {
			forgeserver.RateLimit(50*time.Second)(kind, w)
			time.AfterFunc(50*time.Millisecond, cancel)
		})
		if _, err := Generate(ctx, c.set(t), f.world); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled wait gives %v", err)
		}
		f.Next(100, forgeserver.SecondaryRateLimit(0))
		c.failingWith("rate limit is reached").check(t, f.world)
	})
}

func TestAccess(t *testing.T) {
	onEachList(t, func(t *testing.T, f testForge, c rowsCase) {
		c.failingWith("404", "No token was sent").check(t, world{access: Access{CACertificate: f.CACertificate}})
		c.failingWith("401", "Bad credentials").check(t, world{access: Access{Token: "wrong", CACertificate: f.CACertificate}})
		c.failingWith("certificate", "ca_certificate").check(t, world{access: Access{Token: token}})
		c.failingWith("not in PEM").check(t, world{access: Access{CACertificate: "ca.pem"}})
		c.check(t, world{access: Access{Token: token, Insecure: true}})
		if f.Kind != forgeserver.GitHub {
			c.generator = strings.Replace(c.generator, "api:", "insecure: true, api:", 1)
			c.check(t, world{access: Access{Token: token}})
			c.failingWith("certificate").check(t, world{access: Access{Token: token, Verify: true}})
		}
	})
}
