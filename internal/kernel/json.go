package kernel

import (
	"bytes"
	"encoding/json"
	"fmt"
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

		whole := bytes.TrimSpace(encoded.Bytes())
		if whole[0] == '{' && len(whole) > len("{}") {
			members = append(members, whole[1:len(whole)-1])
		}
	}

	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}
