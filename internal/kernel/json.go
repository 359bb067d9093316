package kernel

import (
	"bytes"
	"encoding/json"
)

// JoinObjects encodes values that are JSON objects as one object. Their keys must differ.
func JoinObjects(objects ...any) ([]byte, error) {
	var members [][]byte
	for _, object := range objects {
		var encoded bytes.Buffer
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(object); err != nil {
			return nil, err
		}
		if whole := bytes.TrimSpace(encoded.Bytes()); whole[0] == '{' && len(whole) > len("{}") {
			members = append(members, whole[1:len(whole)-1])
		}
	}

	return append(append([]byte("{"), bytes.Join(members, []byte(","))...), '}'), nil
}
