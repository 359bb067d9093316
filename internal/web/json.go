package web

import (
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"agent-kernel/internal/fault"
)

func readJSON[T any](r *http.Request) (body T, err error) {
	content, err := io.ReadAll(r.Body)
	if err != nil {
		return body, fault.Invalidf("read the request, which may have %d MiB: %w", maxBodyBytes>>20, err)
	}

	err = json.Unmarshal(content, &body)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return body, fault.Invalidf("%s cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	if err != nil {
		return body, fault.Invalidf("the body is not a valid JSON object: %w", err)
	}
	return body, nil
}

func writeJSON[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a caller that has gone needs no answer
}

func writeError(w http.ResponseWriter, status int, message string) {
	writeJSON(w, status, map[string]string{"error": message})
}

func bears(r *http.Request, token string) bool {
	return token != "" && subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")),
		[]byte("Bearer "+token)) == 1
}

func setCommonHeaders(w http.ResponseWriter) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
}
