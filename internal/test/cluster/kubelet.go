package testcluster

import (
	"cmp"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// LogAnnotation on a pod is the log of each of its containers.
	LogAnnotation = "testcluster.example.com/log"
	// DefaultLog is the log of a pod without LogAnnotation.
	DefaultLog = "this container is simulated\n"
)

// serveLogs answers the API server as a kubelet does, and returns the node's status that leads there.
// kwok can serve logs too, but only from files that are named before it starts.
func (c *Cluster) serveLogs(ip net.IP) (corev1.NodeStatus, error) {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", c.writeLog)
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: ip})
	if err != nil {
		return corev1.NodeStatus{}, err
	}
	c.kubelet = &httptest.Server{
		Listener: listener,
		Config:   &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute},
	}
	c.kubelet.StartTLS()
	address := listener.Addr().(*net.TCPAddr)
	return corev1.NodeStatus{
		Addresses:       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: address.IP.String()}},
		DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: int32(address.Port)}},
	}, nil
}

func (c *Cluster) writeLog(w http.ResponseWriter, r *http.Request) {
	pods := c.client.CoreV1().Pods(r.PathValue("namespace"))
	pod, err := pods.Get(r.Context(), r.PathValue("pod"), metav1.GetOptions{})
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	lines := slices.Collect(strings.Lines(cmp.Or(pod.Annotations[LogAnnotation], DefaultLog)))
	if tail, err := strconv.Atoi(r.FormValue("tailLines")); err == nil && tail >= 0 {
		lines = lines[max(0, len(lines)-tail):]
	}
	log := strings.Join(lines, "")
	if limit, err := strconv.Atoi(r.FormValue("limitBytes")); err == nil && limit > 0 {
		log = log[:min(limit, len(log))]
	}
	_, _ = io.WriteString(w, log)
}
