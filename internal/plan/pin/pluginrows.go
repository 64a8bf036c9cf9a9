package pin

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/web"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/appset"
)

// PluginRows returns the rows of a plugin generator. Its service is found only through the control namespace of the
// home cluster, so no rendered content can choose where a token goes.
func (c Clusters) PluginRows(ctx context.Context, query appset.PluginQuery) (json.RawMessage, error) {
	namespace := c.scope.Root.ControlNamespace
	question := "plugin " + namespace + "/" + query.ConfigMap + " " + query.Set + " " + object.Digest(query.Parameters)
	return c.pinner.Answer(ctx, question, func(ctx context.Context) (json.RawMessage, error) {
		switch {
		case c.scope.Disconnected:
			return nil, fmt.Errorf("the service of the plugin generator %w", cluster.ErrPending)
		case c.scope.Offline:
			return nil, gap.Unavailable(hint.With(errors.New("no cluster is read here, and so no service is known"),
				"Give its rows with --plugin-rows %s=FILE, or in plugin_rows of the provider.", query.ConfigMap))
		}
		service, err := c.findService(ctx, namespace, query.ConfigMap)
		if err != nil {
			return nil, err
		}
		rows, err := service.ask(ctx, query)
		if err != nil {
			return nil, hint.With(fmt.Errorf("the service of the ConfigMap %s/%s: %w", namespace, query.ConfigMap, err),
				"Check its baseUrl and its token. The service has to be within reach of the machine that plans.")
		}
		return rows, nil
	})
}

// pluginService is what answers a plugin generator.
type pluginService struct {
	baseURL, token string
	timeout        time.Duration
	trust          web.Trust
}

func (c Clusters) findService(ctx context.Context, namespace, name string) (pluginService, error) {
	const defaultSeconds, defaultSecret = "30", "argocd-secret"
	invalid := func(fault string) (pluginService, error) {
		return pluginService{}, hint.With(fmt.Errorf("the ConfigMap %s/%s %s", namespace, name, fault),
			"It needs baseUrl, and a token written as $SECRET:KEY, or as $KEY for a key of %s in the same namespace.",
			defaultSecret)
	}
	client, err := c.outside.Clusters.Client(ctx, cluster.Home)
	if err != nil {
		return pluginService{}, err
	}
	stored, err := client.Get(ctx, cluster.ConfigMaps, namespace, name)
	if err != nil {
		return pluginService{}, err
	}
	if stored == nil {
		return invalid("does not exist")
	}
	value := func(key string) string { return strings.TrimSpace(object.String(stored.Object, "data", key)) }
	reference, isReference := strings.CutPrefix(value("token"), "$")
	if value("baseUrl") == "" || !isReference {
		return invalid("lacks baseUrl, or a token that names a Secret")
	}
	seconds, err := strconv.Atoi(cmp.Or(strings.TrimLeft(value("requestTimeout"), "0"), defaultSeconds))
	if err != nil {
		return invalid("has a requestTimeout that is no number of seconds")
	}
	secretName, key, namesSecret := strings.Cut(reference, ":")
	if !namesSecret {
		secretName, key = defaultSecret, reference
	}
	secret, err := client.Get(ctx, cluster.Secrets, namespace, secretName)
	if err != nil {
		return pluginService{}, err
	}
	if secret == nil || spec.SecretValue(secret, key) == "" {
		return invalid("names the key " + key + " of the Secret " + secretName + ", which is not there")
	}
	access, err := c.outside.ForgeAccess(ctx, c.scope, value("baseUrl"), nil)
	return pluginService{
		baseURL: strings.TrimSuffix(value("baseUrl"), "/"), token: strings.TrimSpace(spec.SecretValue(secret, key)),
		timeout: time.Duration(seconds) * time.Second,
		trust:   web.Trust{CACertificate: access.CACertificate, Insecure: access.Insecure},
	}, err
}

// ask repeats nothing of an answer in its errors.
func (s pluginService) ask(ctx context.Context, query appset.PluginQuery) (json.RawMessage, error) {
	input := map[string]any{}
	if len(query.Parameters) > 0 {
		input["parameters"] = query.Parameters
	}
	body := object.Canonical(map[string]any{"applicationSetName": query.Set, "input": input})
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	url := s.baseURL + "/api/v1/getparams.execute"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return nil, errors.New("its baseUrl is not a URL")
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", web.UserAgent)
	answer, err := s.send(request)
	if err != nil {
		_, cause := web.Cause(err)
		return nil, errors.New(cause)
	}
	if !json.Valid(answer) || !bytes.HasPrefix(bytes.TrimSpace(answer), []byte("{")) {
		return nil, errors.New("its answer is not a JSON object")
	}
	return appset.ParsePluginRows("its answer", answer)
}

func (s pluginService) send(request *http.Request) ([]byte, error) {
	client, err := web.NewClient(s.trust, max(s.timeout, web.DefaultSilence))
	if err != nil {
		return nil, err
	}
	defer client.CloseIdleConnections()
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if status := response.StatusCode; status < http.StatusOK || status >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("it answers %d %s", status, http.StatusText(status))
	}
	return io.ReadAll(http.MaxBytesReader(nil, response.Body, limit.DocumentSize))
}
