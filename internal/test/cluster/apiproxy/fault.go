package apiproxy

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
)

// Rule chooses a request's fault. It is called for one request at a time, so it
// needs no lock of its own, and must not block.
type Rule func(Request) Fault

// Fault is what happens to one request. The zero value lets it pass.
type Fault struct {
	// After lets the server take the request first, and drops its answer. Without
	// a Status it implies Cut. It is not for watches.
	After bool
	// Do is called at the point of the fault. It may block.
	Do func()
	// Status is the answer, if set. A watch gets 410 as an event, as it does from the server.
	Status int
	// Cut closes the connection, with all else that is on it, in place of an answer.
	Cut bool
}

// Message is in each error that a Fault answers.
const Message = "the proxy has failed this request"

func (p *Proxy) handle(w http.ResponseWriter, r *http.Request) {
	request, err := describe(r)
	if err != nil {
		cut(r)
	}
	p.lock.Lock()
	index, latency, watches := len(p.requests), p.latency, p.watches
	p.requests = append(p.requests, request)
	p.lock.Unlock()
	answered := func(status int) {
		p.lock.Lock()
		defer p.lock.Unlock()
		p.requests[index].Status = status
	}
	time.Sleep(latency)

	fault := p.faultOf(request)
	if fault.After {
		p.forward(httptest.NewRecorder(), r.WithContext(context.WithoutCancel(r.Context())), nil)
	}
	if fault.Do != nil {
		fault.Do()
	}
	switch {
	case fault.Status != 0:
		answered(fault.Status)
		refuse(w, request, fault.Status)
	case fault.Cut, fault.After:
		cut(r)
	default:
		p.forward(w, r, func(response *http.Response) error {
			if request.Watch {
				response.Body = endingWith(watches, response.Body)
			}
			answered(response.StatusCode)
			return nil
		})
	}
}

func (p *Proxy) faultOf(request Request) Fault {
	p.ruling.Lock()
	defer p.ruling.Unlock()
	if p.rule == nil {
		return Fault{}
	}
	return p.rule(request)
}

func (p *Proxy) forward(w http.ResponseWriter, r *http.Request, inspect func(*http.Response) error) {
	(&httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(p.upstream) },
		Transport: p.transport, ModifyResponse: inspect, ErrorLog: silent,
	}).ServeHTTP(w, r)
}

// cut closes the request's connection, and does not return.
func cut(r *http.Request) {
	if connection, found := r.Context().Value(connectionKey{}).(net.Conn); found {
		_ = connection.Close()
	}
	panic(http.ErrAbortHandler)
}

func refuse(w http.ResponseWriter, request Request, code int) {
	failure := apierrors.NewGenericServerResponse(code, request.Method, schema.GroupResource{}, "", "", 0, false)
	status := failure.ErrStatus
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	status.Message = Message
	w.Header().Set("Content-Type", "application/json")
	if request.Watch && code == http.StatusGone {
		status.Reason = metav1.StatusReasonExpired
		event := metav1.WatchEvent{Type: string(watch.Error), Object: runtime.RawExtension{Object: &status}}
		_ = json.NewEncoder(w).Encode(event)
		return
	}
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(status)
}

// ending is the body of a watch, which has a clean end once the watch is told to end.
type ending struct {
	io.ReadCloser
	ended  func() error
	forget func() bool
}

func endingWith(ctx context.Context, body io.ReadCloser) io.ReadCloser {
	return ending{ReadCloser: body, ended: ctx.Err, forget: context.AfterFunc(ctx, func() { _ = body.Close() })}
}

func (e ending) Read(buffer []byte) (int, error) {
	n, err := e.ReadCloser.Read(buffer)
	if err != nil && e.ended() != nil {
		err = io.EOF
	}
	return n, err
}

func (e ending) Close() error {
	e.forget()
	return e.ReadCloser.Close()
}
