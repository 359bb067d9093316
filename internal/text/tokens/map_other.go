//go:build !unix

package tokens

import "os"

// mapFile reads the file instead: on Windows a mapped file cannot be replaced, so
// one running server would keep every other process from repairing it.
func mapFile(path string, _ int) (data []byte, unmap func() error, err error) {
	data, err = os.ReadFile(path)
	return data, nil, err
}
