package web

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"time"
)

// brokenConnection matches what net/http has no exported error for.
var brokenConnection = regexp.MustCompile(`server closed idle connection|GOAWAY|stream error|client connection lost`)

// FaultOfError returns nil unless a request that got no whole answer may get one later.
// A host that does not exist will not, and a server that went silent has had its time.
func FaultOfError(err error) *Fault {
	if err == nil || errors.Is(err, context.Canceled) || !mayPass(err) {
		return nil
	}
	return &Fault{}
}

func mayPass(err error) bool {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return lookup.IsTimeout
	}
	operation, ok := errors.AsType[*net.OpError](err)
	if !ok {
		isCutOff := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		return isCutOff || brokenConnection.MatchString(err.Error())
	}
	switch operation.Op {
	case "dial":
		return operation.Timeout() || isRefused(operation)
	case "read", "write":
		return !operation.Timeout()
	}
	return false
}

// FaultOfStatus returns nil unless the server may answer otherwise later.
func FaultOfStatus(status int, header http.Header) *Fault {
	isPermanent := status == http.StatusNotImplemented || status == http.StatusHTTPVersionNotSupported
	isServerFault := status >= http.StatusInternalServerError && !isPermanent
	isRateLimit := status == http.StatusTooManyRequests
	if !isServerFault && !isRateLimit && status != http.StatusRequestTimeout {
		return nil
	}
	wait, _ := RetryAfter(header)
	return &Fault{RetryAfter: wait, IsRateLimit: isRateLimit}
}

// RetryAfter reads the header of that name, which holds seconds or a date.
func RetryAfter(header http.Header) (wait time.Duration, isStated bool) {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(value, 10, 32); err == nil {
		return max(time.Duration(seconds)*time.Second, 0), true
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(date.Sub(ServerTime(header)), 0), true
	}
	return 0, false
}

// ServerTime returns the time of an answer by the server's clock, which may differ from ours.
func ServerTime(header http.Header) time.Time {
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		return date
	}
	return time.Now()
}
