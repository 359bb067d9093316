package embedding

import "testing"

// None of these cases gets as far as the vocabulary, so they need no model.
func TestALanguageShowsInItsScriptAccentsAndSmallWords(t *testing.T) {
	for text, isEnglish := range map[string]bool{
		"retry network requests that time out":    true,
		"dedupe webhooks":                         true,
		"fix de-duplication":                      true,
		"ask José how the café order is cached":   true,
		"why is the 設定 key missing from the file": true,
		"Warum ist der Build so langsam?":         false,
		"configuration du serveur":                false,
		"Passwort zurücksetzen":                   false,
		"koneksi ke database gagal":               false,
		"ошибка подключения к postgres":           false,
		"npm install が失敗する":                       false,
		"404 500":                                 false,
		"":                                        false,
	} {
		if got := new(tokenizer).knowsLanguageOf(text); got != isEnglish {
			t.Errorf("%q passes as English: %v, want %v", text, got, isEnglish)
		}
	}
}
