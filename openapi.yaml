info:
  description: Exact, explainable BM25 over named corpora. k1, b, IDF and case are chosen for each request, and
    every hit shows what each term contributed. The examples can be run in order on an empty service.
  title: bm25-service
  version: 0.2.0
servers:
- url: .
  description: Where this document is served, with any path prefix.
paths:
  /v1/corpora:
    post:
      operationId: create_corpus
      tags:
      - corpora
      summary: Create a corpus.
      parameters: []
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewCorpus'
            example:
              name: help
              fields:
              - title
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Corpus'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '409':
          $ref: '#/components/responses/409'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
        '507':
          $ref: '#/components/responses/507'
    get:
      operationId: list_corpora
      tags:
      - corpora
      summary: List the corpora, by name.
      parameters: []
      security:
      - key: []
      - {}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CorpusList'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '503':
          $ref: '#/components/responses/503'
  /v1/corpora/{name}/purge:
    post:
      operationId: purge_corpus
      tags:
      - corpora
      summary: Erase what is left of a corpus's deleted and replaced documents.
      parameters:
      - name: name
        in: path
        required: true
        description: The corpus.
        schema:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$
        example: help
      security:
      - key: []
      - {}
      description: The answer comes once none of it is in this node's data folder. Other replicas start the same
        by themselves. Queries and writes go on meanwhile, and no result changes.
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Corpus'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '503':
          $ref: '#/components/responses/503'
        '507':
          $ref: '#/components/responses/507'
  /v1/corpora/{name}/swap:
    post:
      operationId: swap_corpora
      tags:
      - corpora
      summary: Exchange the names of two corpora in one step.
      parameters:
      - name: name
        in: path
        required: true
        description: The corpus.
        schema:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$
        example: help
      security:
      - key: []
      - {}
      description: Both are indexed first, and no query fails or sees a mixture. The answer is the corpus that has
        this name afterwards. To repeat the request swaps them back, so do not retry it blindly. To run the example,
        first create `help-next` as well.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SwapRequest'
            example:
              with: help-next
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Corpus'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
        '507':
          $ref: '#/components/responses/507'
  /v1/corpora/{name}/documents:
    post:
      operationId: add_documents
      tags:
      - documents
      summary: Add or replace documents.
      parameters:
      - name: name
        in: path
        required: true
        description: The corpus.
        schema:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$
        example: help
      - name: on_duplicate
        in: query
        description: For JSON Lines.
        schema:
          type: string
          enum:
          - replace
          - skip
          - fail
      security:
      - key: []
      - {}
      description: 'Send JSON, or JSON Lines with one document a line, and `Content-Encoding: gzip` if you like.
        The request is all or nothing. Once it is answered, the documents are on disk and every query sees them.
        With JSON Lines, give `replace` as a parameter of the URL that holds the filter as JSON.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AddRequest'
            example:
              documents:
              - id: reset
                text: Reset a forgotten password on the login screen.
                metadata:
                  year: 2024
              - id: locked
                text: Five wrong passwords lock an account.
                metadata:
                  year: 2021
              - id: old
                text: A password needs six characters.
                metadata:
                  year: 2015
              - id: draft
                text: A password needs twelve characters.
          application/x-ndjson:
            schema:
              oneOf:
              - type: string
              - $ref: '#/components/schemas/DocumentInput'
            example: '{"id": "invoice", "text": "Download an invoice.", "metadata": {"year": 2025}}

              {"id": "refund", "text": "Ask for a refund."}

              '
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Added'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '409':
          $ref: '#/components/responses/409'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
        '507':
          $ref: '#/components/responses/507'
  /v1/corpora/{name}/documents/{id}:
    get:
      operationId: get_document
      tags:
      - documents
      summary: Read a document.
      parameters:
      - name: name
        in: path
        required: true
        description: The corpus.
        schema:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$
        example: help
      - name: id
        in: path
        required: true
        description: The document, percent-encoded.
        schema:
          type: string
          minLength: 1
        example: old
      security:
      - key: []
      - {}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Document'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '503':
          $ref: '#/components/responses/503'
    delete:
      operationId: delete_document
      tags:
      - documents
      summary: Delete a document.
      parameters:
      - name: name
        in: path
        required: true
        description: The corpus.
        schema:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$
        example: help
      - name: id
        in: path
        required: true
        description: The document, percent-encoded.
        schema:
          type: string
          minLength: 1
        example: old
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No Content
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '503':
          $ref: '#/components/responses/503'
        '507':
          $ref: '#/components/responses/507'
  /v1/corpora/{name}/fetch:
    post:
      operationId: fetch_documents
      tags:
      - documents
      summary: Read documents in write order, by id, by filter, or all of them page by page.
      parameters:
      - name: name
        in: path
        required: true
        description: The corpus.
        schema:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$
        example: help
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/FetchRequest'
            example:
              filter:
                year:
                  $gte: 2020
              limit: 50
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/corpora/{name}/delete:
    post:
      operationId: delete_documents
      tags:
      - documents
      summary: Delete documents by id, by filter, or all of them.
      parameters:
      - name: name
        in: path
        required: true
        description: The corpus.
        schema:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$
        example: help
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DeleteRequest'
            example:
              ids:
              - draft
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Deleted'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
        '507':
          $ref: '#/components/responses/507'
  /v1/corpora/{name}/update-metadata:
    post:
      operationId: update_metadata
      tags:
      - documents
      summary: Patch the metadata of documents. They keep their place in write order.
      parameters:
      - name: name
        in: path
        required: true
        description: The corpus.
        schema:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$
        example: help
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/UpdateMetadataRequest'
            example:
              ids:
              - reset
              metadata:
                draft: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Updated'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
        '507':
          $ref: '#/components/responses/507'
  /v1/corpora/{name}/query:
    post:
      operationId: query
      tags:
      - search
      summary: Rank a corpus's documents, and show what each term contributes.
      parameters:
      - name: name
        in: path
        required: true
        description: The corpus.
        schema:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$
        example: help
      security:
      - key: []
      - {}
      description: A hit is a document that shares a term with the query. Results are never padded.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Query'
            example:
              query: reset password
              k1: 1.2
              b: 0.75
              top_k: 3
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Result'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/corpora/{name}/explain:
    post:
      operationId: explain
      tags:
      - search
      summary: Say why a query does not find some documents, or where it ranks them.
      parameters:
      - name: name
        in: path
        required: true
        description: The corpus.
        schema:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$
        example: help
      security:
      - key: []
      - {}
      description: Send the query as it was, with `ids`. Each document gets its rank in the whole ranking, or every
        rule that removes it, and the words that it lacks.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ExplainRequest'
            example:
              query: reset password
              ids:
              - locked
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Explanation'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/corpora/{name}/batch:
    post:
      operationId: batch
      tags:
      - search
      summary: Run many queries on one snapshot.
      parameters:
      - name: name
        in: path
        required: true
        description: The corpus.
        schema:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$
        example: help
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BatchRequest'
            example:
              queries:
              - query: reset
              - query: login
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BatchResult'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/corpora/{name}/analyze:
    post:
      operationId: analyze
      tags:
      - search
      summary: Show the terms that the corpus's analyzer makes of a text.
      parameters:
      - name: name
        in: path
        required: true
        description: The corpus.
        schema:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$
        example: help
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AnalyzeRequest'
            example:
              text: Straße 42, 北京
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Analysis'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/score:
    post:
      operationId: score
      tags:
      - search
      summary: Rank the given documents against each other, and store nothing.
      parameters: []
      security:
      - key: []
      - {}
      description: Every document is ranked, also one that shares no term with the query.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ScoreRequest'
            example:
              query: red fox
              documents:
              - a red fox
              - a grey wolf
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Result'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/corpora/{name}/hybrid:
    post:
      operationId: hybrid_query
      tags:
      - rag
      summary: Fuse the keyword ranking with your vector store's hits.
      parameters:
      - name: name
        in: path
        required: true
        description: The corpus.
        schema:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$
        example: help
      security:
      - key: []
      - {}
      description: Each vector hit that shares a term with the query gets its exact BM25 score, also outside the
        keyword top. The filter, `phrases` and `exclude` bind both legs. The order does not depend on `top_k` or
        `offset`. The service makes no outbound call.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/HybridRequest'
            example:
              query: reset password
              vector_hits:
              - id: locked
                score: 0.81
              - id: reset
                score: 0.77
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/HybridResult'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/corpora/{name}/vectors:
    post:
      operationId: vectors
      tags:
      - rag
      summary: Sparse vectors whose dot products are BM25 scores.
      parameters:
      - name: name
        in: path
        required: true
        description: The corpus.
        schema:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$
        example: help
      security:
      - key: []
      - {}
      description: An index is the CRC-32 of the term's UTF-8, so two terms can collide. Vectors age as the corpus
        changes.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/VectorsRequest'
            example:
              queries:
              - reset password
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Vectors'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/rerank:
    post:
      operationId: rerank_v1
      tags:
      - rag
      summary: Rerank texts, in the shape of Cohere's v1 API.
      parameters: []
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RerankRequest'
            example:
              model: help
              query: reset password
              documents:
              - Pay an invoice.
              - Reset your password.
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RerankResult'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v2/rerank:
    post:
      operationId: rerank_v2
      tags:
      - rag
      summary: Rerank texts, in the shape of Cohere's v2 API.
      parameters: []
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RerankRequest'
            example:
              model: help
              query: reset password
              documents:
              - Pay an invoice.
              - Reset your password.
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RerankResult'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/dify/retrieval:
    post:
      operationId: dify_retrieval
      tags:
      - dify
      summary: Search a corpus, as an external knowledge base of Dify.
      parameters: []
      security:
      - key: []
      - {}
      description: Give Dify this path without `/retrieval` as the endpoint. A wrong key gets a 403 here.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DifyRequest'
            example:
              knowledge_id: help
              query: reset password
              retrieval_setting:
                top_k: 3
                score_threshold: 0.0
              metadata_condition:
                conditions:
                - name: year
                  comparison_operator: ≥
                  value: 2020
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DifyResult'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/corpora/{name}/evaluate:
    post:
      operationId: evaluate
      tags:
      - tuning
      summary: Measure the ranking on judged queries.
      parameters:
      - name: name
        in: path
        required: true
        description: The corpus.
        schema:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$
        example: help
      security:
      - key: []
      - {}
      description: The metrics are trec_eval's, on hits in the order that `query` gives. A query without hits counts
        as 0. Where judgments have `vector_hits`, it measures the ranking of `hybrid`, and each of its legs beside
        it.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EvaluateRequest'
            example:
              judgments:
              - query: forgot my password
                relevant:
                  reset: 2
                  locked: 1
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Evaluation'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/corpora/{name}/tune:
    post:
      operationId: tune
      tags:
      - tuning
      summary: Find the k1, b, `count_repeats`, field weights and feedback that rank best.
      parameters:
      - name: name
        in: path
        required: true
        description: The corpus.
        schema:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$
        example: help
      security:
      - key: []
      - {}
      description: Where judgments have `vector_hits`, it tunes the ranking of `hybrid`, and also finds `alpha`
        and `fusion`. The search is checked by five-fold cross-validation. Unless a paired test on the held-out
        queries shows a gain, `best` holds the present settings. It can take minutes, and does not hold up other
        callers.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TuneRequest'
            example:
              judgments:
              - query: forgot my password
                relevant:
                  reset: 2
                  locked: 1
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Tuning'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
        '507':
          $ref: '#/components/responses/507'
  /v1/tokens:
    post:
      operationId: create_token
      tags:
      - tokens
      summary: Make a token for some corpora, which is sent like a key.
      parameters: []
      security:
      - key: []
      - {}
      description: The full key that you send signs it, and must have at least 32 bytes. Nothing is stored. With
        a `filter`, the holder only reads, and gets just what a corpus of those documents would answer, statistics
        included.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AccessTokenRequest'
            example:
              corpora:
              - help
              access: read
              filter:
                tenant: acme
              expires_in: 3600
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AccessToken'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /metrics:
    get:
      operationId: metrics
      tags:
      - monitoring
      summary: Prometheus metrics, summed over the workers.
      parameters: []
      security:
      - key: []
      - {}
      responses:
        '200':
          description: OK
          content:
            text/plain:
              schema:
                type: string
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '503':
          $ref: '#/components/responses/503'
  /healthz:
    get:
      operationId: health
      tags:
      - probes
      summary: Whether the process answers.
      parameters: []
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Status'
        '503':
          $ref: '#/components/responses/503'
  /readyz:
    get:
      operationId: readiness
      tags:
      - probes
      summary: 'Whether queries can be answered: the store answers, and the index has caught up with it.'
      parameters: []
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Status'
        '503':
          $ref: '#/components/responses/503'
  /v1/corpora/{name}:
    get:
      operationId: get_corpus
      tags:
      - corpora
      summary: Read a corpus's settings and statistics.
      parameters:
      - name: name
        in: path
        required: true
        description: The corpus.
        schema:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$
        example: help
      security:
      - key: []
      - {}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Corpus'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '503':
          $ref: '#/components/responses/503'
    patch:
      operationId: change_corpus
      tags:
      - corpora
      summary: Change a corpus's settings.
      parameters:
      - name: name
        in: path
        required: true
        description: The corpus.
        schema:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$
        example: help
      security:
      - key: []
      - {}
      description: A new analyzer or list of fields reindexes the stored text. The answer comes when that is done;
        until then, queries go on under the old settings.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CorpusChange'
            example:
              defaults:
                k1: 0.9
                b: 0.4
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Corpus'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
        '507':
          $ref: '#/components/responses/507'
    delete:
      operationId: delete_corpus
      tags:
      - corpora
      summary: Delete a corpus and its documents.
      parameters:
      - name: name
        in: path
        required: true
        description: The corpus.
        schema:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$
        example: help
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No Content
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '503':
          $ref: '#/components/responses/503'
        '507':
          $ref: '#/components/responses/507'
openapi: 3.1.0
components:
  schemas:
    Filter:
      description: Conditions on metadata, as in Mongo and Pinecone. A key is a dotted path.
      examples:
      - tenant: a
        year:
          $gte: 2020
      type: object
      properties:
        $and:
          type: array
          items:
            $ref: '#/components/schemas/Filter'
          minItems: 1
        $or:
          type: array
          items:
            $ref: '#/components/schemas/Filter'
          minItems: 1
        $not:
          $ref: '#/components/schemas/Filter'
      additionalProperties:
        anyOf:
        - type:
          - string
          - number
          - boolean
          - 'null'
        - $ref: '#/components/schemas/Comparisons'
        - type: array
          items:
            $ref: '#/components/schemas/Filter'
          minItems: 1
      if:
        type: object
      then:
        patternProperties:
          ^([^$]|$):
            not:
              type: array
      propertyNames:
        pattern: ^([^$]|$|\$(and|or|not)$)
    Comparisons:
      description: Conditions on one key, which must all hold.
      type: object
      minProperties: 1
      properties:
        $eq:
          type:
          - string
          - number
          - boolean
          - 'null'
        $ne:
          type:
          - string
          - number
          - boolean
          - 'null'
        $gt:
          description: A number, or an ISO date or time.
          type:
          - number
          - string
          if:
            type: string
          then:
            anyOf:
            - format: date
            - format: date-time
        $gte:
          description: A number, or an ISO date or time.
          type:
          - number
          - string
          if:
            type: string
          then:
            anyOf:
            - format: date
            - format: date-time
        $lt:
          description: A number, or an ISO date or time.
          type:
          - number
          - string
          if:
            type: string
          then:
            anyOf:
            - format: date
            - format: date-time
        $lte:
          description: A number, or an ISO date or time.
          type:
          - number
          - string
          if:
            type: string
          then:
            anyOf:
            - format: date
            - format: date-time
        $in:
          type: array
          items:
            type:
            - string
            - number
            - boolean
            - 'null'
        $nin:
          type: array
          items:
            type:
            - string
            - number
            - boolean
            - 'null'
        $all:
          type: array
          items:
            type:
            - string
            - number
            - boolean
            - 'null'
          minItems: 1
        $exists:
          type: boolean
        $contains:
          type: string
        $starts_with:
          type: string
        $ends_with:
          type: string
      additionalProperties: true
      propertyNames:
        enum:
        - $eq
        - $ne
        - $gt
        - $gte
        - $lt
        - $lte
        - $in
        - $nin
        - $all
        - $exists
        - $contains
        - $starts_with
        - $ends_with
    FilledFilter:
      description: A filter that is not empty, and has no empty filter within it.
      minProperties: 1
      properties:
        $and:
          items:
            $ref: '#/components/schemas/FilledFilter'
        $or:
          items:
            $ref: '#/components/schemas/FilledFilter'
        $not:
          $ref: '#/components/schemas/FilledFilter'
    DocumentInput:
      type: object
      properties:
        id:
          description: Any non-empty string. An integer means its decimal string.
          oneOf:
          - type: string
            minLength: 1
          - type: integer
        text:
          type: string
        fields:
          type: object
          description: Text for the further fields that the corpus declares.
          additionalProperties:
            type: string
        metadata:
          type: object
          description: Any JSON object. Every key can be filtered on.
          additionalProperties: {}
      required:
      - text
      additionalProperties: false
      if:
        required:
        - fields
      then:
        properties:
          fields:
            propertyNames:
              pattern: ^[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}$
              not:
                const: text
    Flaw:
      type: object
      properties:
        pointer:
          type: string
          description: A JSON Pointer into the request.
        detail:
          type: string
      required:
      - detail
      - pointer
      additionalProperties: false
    Problem:
      type: object
      properties:
        type:
          type: string
        title:
          type: string
        status:
          type: integer
        code:
          type: string
          description: 'Stable: programs should test this.'
          examples:
          - corpus_not_found
        detail:
          type: string
        errors:
          type: array
          description: With status 422, and for a taken id.
          items:
            $ref: '#/components/schemas/Flaw'
        error_code:
          type: integer
          description: 'Only for Dify: 1001, 1002 or 2001, or else the status.'
        error_msg:
          type: string
          description: 'Only for Dify: the same as `detail`.'
      required:
      - code
      - detail
      - status
      - title
      - type
      additionalProperties: false
    Analyzer:
      type: object
      properties:
        language:
          type:
          - string
          - 'null'
          enum:
          - arabic
          - armenian
          - basque
          - catalan
          - czech
          - danish
          - dutch
          - dutch_porter
          - english
          - esperanto
          - estonian
          - finnish
          - french
          - german
          - greek
          - hindi
          - hungarian
          - indonesian
          - irish
          - italian
          - lithuanian
          - nepali
          - norwegian
          - persian
          - polish
          - porter
          - portuguese
          - romanian
          - russian
          - serbian
          - sesotho
          - spanish
          - swedish
          - tamil
          - turkish
          - yiddish
          - null
          description: Use its stemmer and casing. Its stop words, `typos` and `count_repeats` become defaults.
        fold_accents:
          type: boolean
          description: '`café` matches `cafe`. For Latin, Greek, Cyrillic and Hebrew.'
        identifiers:
          type: boolean
          description: Find `maxRetryCount`, `Wi-Fi`, `16GB` and `C++` by their parts and as wholes.
      additionalProperties: false
    Recency:
      type: object
      properties:
        key:
          type: string
          minLength: 1
          maxLength: 1024
          description: The metadata key that holds an ISO date or Unix seconds.
          examples:
          - updated
        half_life_days:
          type: number
          minimum: 0.0
          description: After this many days, a document has lost half of what it can lose. Default `180.0`.
          exclusiveMinimum: 0
        weight:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: The share of its score that a very old document loses, or one without a date. Default `0.5`.
        now:
          type: string
          description: 'An ISO date or time. Default: the present.'
          pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}
      required:
      - key
      additionalProperties: false
    Context:
      type: object
      properties:
        before:
          type: integer
          minimum: 0
          maximum: 1000000
          description: How far below the hit's `order` to reach. Default `1`.
        after:
          type: integer
          minimum: 0
          maximum: 1000000
          description: How far above it to reach. Default `1`.
        by:
          type: string
          minLength: 1
          maxLength: 1024
          description: The metadata key that they share. Default `source`.
        order:
          type: string
          minLength: 1
          maxLength: 1024
          description: The metadata key that numbers them. Default `position`.
      additionalProperties: false
    Feedback:
      type: object
      properties:
        documents:
          type: integer
          minimum: 1
          maximum: 100
          description: How many hits to read. Default `10`.
        terms:
          type: integer
          minimum: 1
          maximum: 1000
          description: How many terms to add. Default `20`.
        weight:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: Their share of the query's total weight. Default `0.3`.
      additionalProperties: false
    Defaults:
      type: object
      properties:
        alpha:
          type:
          - number
          - 'null'
          minimum: 0.0
          maximum: 1.0
          description: 0 is keywords only, 1 vectors only. Default 0.5.
        fusion:
          type:
          - string
          - 'null'
          enum:
          - relative_score
          - rrf
          - null
          description: '`relative_score` (default) divides keyword scores by the best one, and scales vector scores
            to 0..1. `rrf` gives weight/(60+rank).'
        candidates:
          type:
          - integer
          - 'null'
          minimum: 1
          description: How many keyword hits are fused. The rest follow in keyword order. Default 100.
        facets:
          type:
          - array
          - 'null'
          description: Count the values of these metadata keys, over all pages and before grouping.
          items:
            type: string
            minLength: 1
            maxLength: 1024
        facet_size:
          type:
          - integer
          - 'null'
          minimum: 1
          description: How many values to list for each facet. Default 20.
        group_by:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 1024
          description: Let at most `group_size` hits share a value of this metadata key. A document without one
            string, number or boolean there is a group of its own.
        group_size:
          type:
          - integer
          - 'null'
          minimum: 1
          description: With `group_by`. Default 1.
        recency:
          anyOf:
          - $ref: '#/components/schemas/Recency'
          - type: 'null'
        context:
          anyOf:
          - $ref: '#/components/schemas/Context'
          - type: 'null'
        k1:
          type:
          - number
          - 'null'
          minimum: 0.0
          maximum: 1000.0
          description: How slowly repeats saturate. Default 1.2.
        b:
          type:
          - number
          - 'null'
          minimum: 0.0
          maximum: 1.0
          description: How much a long document is marked down. Default 0.75.
        idf:
          type:
          - string
          - 'null'
          enum:
          - lucene
          - classic
          - atire
          - null
          description: '`lucene` (default) is ln(1+(N-n+.5)/(n+.5)). `classic` is ln((N-n+.5)/(n+.5)) and can be
            negative. `atire` is ln(N/n).'
        case_sensitive:
          type:
          - boolean
          - 'null'
          description: Match words as typed, with their own tf and df. Default false.
        formula:
          type:
          - string
          - 'null'
          enum:
          - bm25
          - bm25+
          - bm25l
          - tfidf
          - tf
          - null
          description: Default `bm25`. `tfidf` and `tf` are baselines without saturation.
          x-enum-varnames:
          - BM25
          - BM25_PLUS
          - BM25L
          - TFIDF
          - TF
        delta:
          type:
          - number
          - 'null'
          minimum: 0.0
          maximum: 1000.0
          description: For `bm25+` (default 1) and `bm25l` (default 0.5).
        count_repeats:
          type:
          - boolean
          - 'null'
          description: Weigh a term by how often the query holds it. Default true with a `language`.
        term_weights:
          type:
          - object
          - 'null'
          description: Multiplies the weights of these query words.
          examples:
          - password: 2.0
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1000000.0
        stopwords:
          description: A language or a list. They are dropped from `query`, unless nothing would be left. The default
            is the list of the corpus's language, if it has one. A language's list spares words that are typed as
            names, as in `vitamin D` and `IT policy`.
          oneOf:
          - type: string
            enum:
            - danish
            - dutch
            - english
            - french
            - german
            - italian
            - norwegian
            - portuguese
            - russian
            - spanish
            - swedish
            - turkish
          - type: array
            items:
              type: string
          - type: 'null'
        typos:
          type:
          - boolean
          - 'null'
          description: Replace a word that no document holds by the nearest ones, at 0.7 of its weight. Default
            true with a `language`. It is off under `case_sensitive`.
        synonyms:
          description: Groups of words or phrases that are each scored as one term. `[]` switches a corpus's off.
          type:
          - array
          - 'null'
          items:
            type: array
            minItems: 2
            items:
              type: string
              minLength: 1
              maxLength: 256
          examples:
          - - - k8s
              - kubernetes
            - - fk
              - foreign key
        field_b:
          type:
          - object
          - 'null'
          description: A b of their own for some fields.
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1.0
        operator:
          type:
          - string
          - 'null'
          enum:
          - or
          - and
          - and_cross
          - null
          description: '`or` (default); `and`: every term within one field; `and_cross`: every term, in any fields.'
        minimum_match:
          type:
          - integer
          - 'null'
          minimum: 1
          maximum: 2147483648
          description: 'With `or`: how many terms a hit must hold. Default 1.'
        statistics:
          type:
          - string
          - 'null'
          enum:
          - corpus
          - filter
          - null
          description: With `filter`, N, df and average lengths are those of the documents that pass the filter.
        min_normalized_score:
          type:
          - number
          - 'null'
          minimum: 0.0
          maximum: 1.0
          description: Leave out hits whose `normalized_score` is lower.
        feedback:
          anyOf:
          - $ref: '#/components/schemas/Feedback'
          - type: 'null'
        top_k:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 2147483648
          description: How many hits. Default 10, or all of `ids`.
        include:
          type:
          - array
          - 'null'
          description: 'What hits carry. Default: all but `highlights`. `[]` gives ids and scores.'
          items:
            type: string
            enum:
            - text
            - fields
            - metadata
            - contributions
            - highlights
        fields:
          type:
          - array
          - 'null'
          minItems: 1
          description: 'The fields to search, such as `title^2`. Default: all, at weight 1.'
          examples:
          - - text^2
          items:
            type: string
            pattern: ^([A-Za-z0-9_][A-Za-z0-9_.-]{0,63})(?:\^([0-9]+(?:\.[0-9]*)?|\.[0-9]+))?$
      additionalProperties: false
    NewCorpus:
      type: object
      properties:
        analyzer:
          $ref: '#/components/schemas/Analyzer'
        defaults:
          $ref: '#/components/schemas/Defaults'
        fields:
          type: array
          description: The searchable fields besides `text`.
          examples:
          - - title
          uniqueItems: true
          items:
            type: string
            pattern: ^[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}$
            not:
              const: text
        name:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$
      required:
      - name
      additionalProperties: false
    StoredDefaults:
      type: object
      properties:
        alpha:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: 0 is keywords only, 1 vectors only. Default 0.5.
        fusion:
          type: string
          enum:
          - relative_score
          - rrf
          description: '`relative_score` (default) divides keyword scores by the best one, and scales vector scores
            to 0..1. `rrf` gives weight/(60+rank).'
        candidates:
          type: integer
          minimum: 1
          description: How many keyword hits are fused. The rest follow in keyword order. Default 100.
        facets:
          type:
          - array
          - 'null'
          description: Count the values of these metadata keys, over all pages and before grouping.
          items:
            type: string
            minLength: 1
            maxLength: 1024
        facet_size:
          type: integer
          minimum: 1
          description: How many values to list for each facet. Default 20.
        group_by:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 1024
          description: Let at most `group_size` hits share a value of this metadata key. A document without one
            string, number or boolean there is a group of its own.
        group_size:
          type:
          - integer
          - 'null'
          minimum: 1
          description: With `group_by`. Default 1.
        recency:
          anyOf:
          - $ref: '#/components/schemas/Recency'
          - type: 'null'
        context:
          anyOf:
          - $ref: '#/components/schemas/Context'
          - type: 'null'
        k1:
          type: number
          minimum: 0.0
          maximum: 1000.0
          description: How slowly repeats saturate. Default 1.2.
        b:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: How much a long document is marked down. Default 0.75.
        idf:
          type: string
          enum:
          - lucene
          - classic
          - atire
          description: '`lucene` (default) is ln(1+(N-n+.5)/(n+.5)). `classic` is ln((N-n+.5)/(n+.5)) and can be
            negative. `atire` is ln(N/n).'
        case_sensitive:
          type: boolean
          description: Match words as typed, with their own tf and df. Default false.
        formula:
          type: string
          enum:
          - bm25
          - bm25+
          - bm25l
          - tfidf
          - tf
          description: Default `bm25`. `tfidf` and `tf` are baselines without saturation.
          x-enum-varnames:
          - BM25
          - BM25_PLUS
          - BM25L
          - TFIDF
          - TF
        delta:
          type:
          - number
          - 'null'
          minimum: 0.0
          maximum: 1000.0
          description: For `bm25+` (default 1) and `bm25l` (default 0.5).
        count_repeats:
          type: boolean
          description: Weigh a term by how often the query holds it. Default true with a `language`.
        term_weights:
          type: object
          description: Multiplies the weights of these query words.
          examples:
          - password: 2.0
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1000000.0
        stopwords:
          description: A language or a list. They are dropped from `query`, unless nothing would be left. The default
            is the list of the corpus's language, if it has one. A language's list spares words that are typed as
            names, as in `vitamin D` and `IT policy`.
          oneOf:
          - type: string
            enum:
            - danish
            - dutch
            - english
            - french
            - german
            - italian
            - norwegian
            - portuguese
            - russian
            - spanish
            - swedish
            - turkish
          - type: array
            items:
              type: string
        typos:
          type: boolean
          description: Replace a word that no document holds by the nearest ones, at 0.7 of its weight. Default
            true with a `language`. It is off under `case_sensitive`.
        synonyms:
          description: Groups of words or phrases that are each scored as one term. `[]` switches a corpus's off.
          type: array
          items:
            type: array
            minItems: 2
            items:
              type: string
              minLength: 1
              maxLength: 256
          examples:
          - - - k8s
              - kubernetes
            - - fk
              - foreign key
        field_b:
          type: object
          description: A b of their own for some fields.
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1.0
        operator:
          type: string
          enum:
          - or
          - and
          - and_cross
          description: '`or` (default); `and`: every term within one field; `and_cross`: every term, in any fields.'
        minimum_match:
          type: integer
          minimum: 1
          maximum: 2147483648
          description: 'With `or`: how many terms a hit must hold. Default 1.'
        statistics:
          type: string
          enum:
          - corpus
          - filter
          description: With `filter`, N, df and average lengths are those of the documents that pass the filter.
        min_normalized_score:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: Leave out hits whose `normalized_score` is lower.
        feedback:
          anyOf:
          - $ref: '#/components/schemas/Feedback'
          - type: 'null'
        top_k:
          type: integer
          minimum: 0
          maximum: 2147483648
          description: How many hits. Default 10, or all of `ids`.
        include:
          type: array
          description: 'What hits carry. Default: all but `highlights`. `[]` gives ids and scores.'
          items:
            type: string
            enum:
            - text
            - fields
            - metadata
            - contributions
            - highlights
        fields:
          type: array
          minItems: 1
          description: 'The fields to search, such as `title^2`. Default: all, at weight 1.'
          examples:
          - - text^2
          items:
            type: string
            pattern: ^([A-Za-z0-9_][A-Za-z0-9_.-]{0,63})(?:\^([0-9]+(?:\.[0-9]*)?|\.[0-9]+))?$
      additionalProperties: false
    Corpus:
      type: object
      properties:
        name:
          type: string
        fields:
          type: array
          items:
            type: string
        analyzer:
          $ref: '#/components/schemas/Analyzer'
        defaults:
          $ref: '#/components/schemas/StoredDefaults'
        documents:
          type: integer
          description: How many it holds.
        avgdl:
          type: number
          description: The average length of `text`, in terms.
        index_bytes:
          type: integer
          description: The size of its index's files on the replica that answers. A small corpus has none. Absent
            for a token with a filter.
      required:
      - analyzer
      - avgdl
      - defaults
      - documents
      - fields
      - name
      additionalProperties: false
    CorpusSummary:
      type: object
      properties:
        name:
          type: string
        fields:
          type: array
          items:
            type: string
        analyzer:
          $ref: '#/components/schemas/Analyzer'
        defaults:
          $ref: '#/components/schemas/StoredDefaults'
        documents:
          type: integer
          description: How many it holds.
      required:
      - analyzer
      - defaults
      - documents
      - fields
      - name
      additionalProperties: false
    CorpusList:
      type: object
      properties:
        corpora:
          type: array
          items:
            $ref: '#/components/schemas/CorpusSummary'
      required:
      - corpora
      additionalProperties: false
    SwapRequest:
      type: object
      properties:
        with:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$
          description: The corpus to exchange names with.
      required:
      - with
      additionalProperties: false
    AddRequest:
      type: object
      properties:
        documents:
          description: A document without an id gets a UUID.
          type: array
          items:
            oneOf:
            - type: string
            - $ref: '#/components/schemas/DocumentInput'
        on_duplicate:
          type: string
          enum:
          - replace
          - skip
          - fail
          description: What to do with an id that is taken. With `fail`, nothing is written. Default `replace`.
        replace:
          $ref: '#/components/schemas/Filter'
      required:
      - documents
      additionalProperties: false
      if:
        required:
        - replace
      then:
        properties:
          replace:
            $ref: '#/components/schemas/FilledFilter'
    Added:
      type: object
      properties:
        ids:
          type: array
          description: Of every document sent, in order.
          items:
            type: string
        added:
          type: integer
        replaced:
          type: integer
        skipped:
          type: integer
        deleted:
          type: integer
          description: How many `replace` deleted. Absent without it.
      required:
      - added
      - ids
      - replaced
      - skipped
      additionalProperties: false
    Document:
      type: object
      properties:
        id:
          type: string
        text:
          type: string
        fields:
          type: object
          description: Absent in a corpus without further fields.
          additionalProperties:
            type: string
        metadata:
          type: object
          additionalProperties: {}
      required:
      - id
      - metadata
      - text
      additionalProperties: false
    FetchRequest:
      type: object
      properties:
        facets:
          type:
          - array
          - 'null'
          description: Count the values of these metadata keys, over all pages and before grouping.
          items:
            type: string
            minLength: 1
            maxLength: 1024
        facet_size:
          type: integer
          minimum: 1
          description: How many values to list for each facet. Default 20.
        ids:
          type: array
          description: Only these documents. Unknown ids are passed over.
          items:
            description: Any non-empty string. An integer means its decimal string.
            oneOf:
            - type: string
              minLength: 1
            - type: integer
        filter:
          $ref: '#/components/schemas/Filter'
        limit:
          type: integer
          minimum: 1
          description: 'The size of a page: 100 unless given, or all of `ids`.'
        cursor:
          type:
          - string
          - 'null'
          pattern: ^[0-9]{1,39}$
          description: From the previous page.
        include:
          type: array
          description: 'What documents carry besides their id. Default: all.'
          items:
            type: string
            enum:
            - text
            - fields
            - metadata
      additionalProperties: false
    FetchedDocument:
      type: object
      properties:
        id:
          type: string
        text:
          type: string
        fields:
          type: object
          description: Absent in a corpus without further fields.
          additionalProperties:
            type: string
        metadata:
          type: object
          additionalProperties: {}
      required:
      - id
      additionalProperties: false
    FacetCount:
      type: object
      properties:
        value:
          type:
          - string
          - number
          - boolean
        count:
          type: integer
      required:
      - count
      - value
      additionalProperties: false
    Page:
      type: object
      properties:
        documents:
          type: array
          description: In write order.
          items:
            $ref: '#/components/schemas/FetchedDocument'
        facets:
          type: object
          description: 'With `facets`: each key''s values by count, and among equal counts by value.'
          additionalProperties:
            type: array
            items:
              $ref: '#/components/schemas/FacetCount'
        total:
          type: integer
          description: On all pages together.
        cursor:
          type:
          - string
          - 'null'
          description: For the next page. Null on the last.
      required:
      - cursor
      - documents
      - total
      additionalProperties: false
    DeleteRequest:
      type: object
      properties:
        ids:
          type: array
          description: Only these documents. Unknown ids are passed over.
          items:
            description: Any non-empty string. An integer means its decimal string.
            oneOf:
            - type: string
              minLength: 1
            - type: integer
        filter:
          $ref: '#/components/schemas/Filter'
        all:
          type: boolean
          enum:
          - true
          description: Every document.
      additionalProperties: false
      if:
        required:
        - all
      then:
        properties:
          ids: false
          filter: false
      else:
        anyOf:
        - required:
          - ids
        - required:
          - filter
        properties:
          filter:
            $ref: '#/components/schemas/FilledFilter'
    Deleted:
      type: object
      properties:
        deleted:
          type: integer
      required:
      - deleted
      additionalProperties: false
    UpdateMetadataRequest:
      type: object
      properties:
        ids:
          type: array
          description: Only these documents. Unknown ids are passed over.
          items:
            description: Any non-empty string. An integer means its decimal string.
            oneOf:
            - type: string
              minLength: 1
            - type: integer
        filter:
          $ref: '#/components/schemas/Filter'
        all:
          type: boolean
          enum:
          - true
          description: Every document.
        metadata:
          type: object
          description: 'A JSON Merge Patch (RFC 7396): null removes a key.'
          additionalProperties: {}
      required:
      - metadata
      additionalProperties: false
      if:
        required:
        - all
      then:
        properties:
          ids: false
          filter: false
      else:
        anyOf:
        - required:
          - ids
        - required:
          - filter
        properties:
          filter:
            $ref: '#/components/schemas/FilledFilter'
    Updated:
      type: object
      properties:
        updated:
          type: integer
      required:
      - updated
      additionalProperties: false
    Query:
      type: object
      properties:
        facets:
          type:
          - array
          - 'null'
          description: Count the values of these metadata keys, over all pages and before grouping.
          items:
            type: string
            minLength: 1
            maxLength: 1024
        facet_size:
          type: integer
          minimum: 1
          description: How many values to list for each facet. Default 20.
        group_by:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 1024
          description: Let at most `group_size` hits share a value of this metadata key. A document without one
            string, number or boolean there is a group of its own.
        group_size:
          type:
          - integer
          - 'null'
          minimum: 1
          description: With `group_by`. Default 1.
        recency:
          anyOf:
          - $ref: '#/components/schemas/Recency'
          - type: 'null'
        context:
          anyOf:
          - $ref: '#/components/schemas/Context'
          - type: 'null'
        k1:
          type: number
          minimum: 0.0
          maximum: 1000.0
          description: How slowly repeats saturate. Default 1.2.
        b:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: How much a long document is marked down. Default 0.75.
        idf:
          type: string
          enum:
          - lucene
          - classic
          - atire
          description: '`lucene` (default) is ln(1+(N-n+.5)/(n+.5)). `classic` is ln((N-n+.5)/(n+.5)) and can be
            negative. `atire` is ln(N/n).'
        case_sensitive:
          type: boolean
          description: Match words as typed, with their own tf and df. Default false.
        formula:
          type: string
          enum:
          - bm25
          - bm25+
          - bm25l
          - tfidf
          - tf
          description: Default `bm25`. `tfidf` and `tf` are baselines without saturation.
          x-enum-varnames:
          - BM25
          - BM25_PLUS
          - BM25L
          - TFIDF
          - TF
        delta:
          type:
          - number
          - 'null'
          minimum: 0.0
          maximum: 1000.0
          description: For `bm25+` (default 1) and `bm25l` (default 0.5).
        count_repeats:
          type: boolean
          description: Weigh a term by how often the query holds it. Default true with a `language`.
        term_weights:
          type: object
          description: Multiplies the weights of these query words.
          examples:
          - password: 2.0
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1000000.0
        stopwords:
          description: A language or a list. They are dropped from `query`, unless nothing would be left. The default
            is the list of the corpus's language, if it has one. A language's list spares words that are typed as
            names, as in `vitamin D` and `IT policy`.
          oneOf:
          - type: string
            enum:
            - danish
            - dutch
            - english
            - french
            - german
            - italian
            - norwegian
            - portuguese
            - russian
            - spanish
            - swedish
            - turkish
          - type: array
            items:
              type: string
        typos:
          type: boolean
          description: Replace a word that no document holds by the nearest ones, at 0.7 of its weight. Default
            true with a `language`. It is off under `case_sensitive`.
        synonyms:
          description: Groups of words or phrases that are each scored as one term. `[]` switches a corpus's off.
          type: array
          items:
            type: array
            minItems: 2
            items:
              type: string
              minLength: 1
              maxLength: 256
          examples:
          - - - k8s
              - kubernetes
            - - fk
              - foreign key
        field_b:
          type: object
          description: A b of their own for some fields.
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1.0
        operator:
          type: string
          enum:
          - or
          - and
          - and_cross
          description: '`or` (default); `and`: every term within one field; `and_cross`: every term, in any fields.'
        minimum_match:
          type: integer
          minimum: 1
          maximum: 2147483648
          description: 'With `or`: how many terms a hit must hold. Default 1.'
        statistics:
          type: string
          enum:
          - corpus
          - filter
          description: With `filter`, N, df and average lengths are those of the documents that pass the filter.
        min_normalized_score:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: Leave out hits whose `normalized_score` is lower.
        feedback:
          anyOf:
          - $ref: '#/components/schemas/Feedback'
          - type: 'null'
        top_k:
          type: integer
          minimum: 0
          maximum: 2147483648
          description: How many hits. Default 10, or all of `ids`.
        include:
          type: array
          description: 'What hits carry. Default: all but `highlights`. `[]` gives ids and scores.'
          items:
            type: string
            enum:
            - text
            - fields
            - metadata
            - contributions
            - highlights
        fields:
          type: array
          minItems: 1
          description: 'The fields to search, such as `title^2`. Default: all, at weight 1.'
          examples:
          - - text^2
          items:
            type: string
            pattern: ^([A-Za-z0-9_][A-Za-z0-9_.-]{0,63})(?:\^([0-9]+(?:\.[0-9]*)?|\.[0-9]+))?$
        phrases:
          type: array
          description: Texts whose words a hit must hold side by side in one field. They do not score.
          items:
            type: string
        exclude:
          type: array
          description: Texts whose words a hit must not hold side by side in one field.
          items:
            type: string
        filter:
          $ref: '#/components/schemas/Filter'
        query:
          type: string
          description: Plain text, never syntax.
          examples:
          - reset password
        offset:
          type: integer
          minimum: 0
          maximum: 2147483648
          description: How many hits to skip. Default 0.
        ids:
          type: array
          description: Rank just these documents, whether they match or not.
          items:
            description: Any non-empty string. An integer means its decimal string.
            oneOf:
            - type: string
              minLength: 1
            - type: integer
        count:
          type: boolean
          description: Add the exact `total` of hits.
      required:
      - query
      additionalProperties: false
    Contribution:
      type: object
      properties:
        term:
          type: string
        tf:
          type: integer
          description: How often the searched fields hold the term.
        tf_by_field:
          type: object
          description: Where several fields are searched.
          additionalProperties:
            type: integer
        idf:
          type: number
        tf_weight:
          type: number
          description: tf after length normalisation and saturation.
        score:
          type: number
          description: weight x idf x tf_weight, and x the hit's `recency`.
      required:
      - idf
      - score
      - term
      - tf
      - tf_weight
      additionalProperties: false
    Token:
      type: object
      properties:
        term:
          type: string
        start:
          type: integer
        end:
          type: integer
      required:
      - end
      - start
      - term
      additionalProperties: false
    Passage:
      type: object
      properties:
        start:
          type: integer
        end:
          type: integer
        text:
          type: string
          description: Plain text, never HTML.
      required:
      - end
      - start
      - text
      additionalProperties: false
    Highlight:
      type: object
      properties:
        matches:
          type: array
          items:
            $ref: '#/components/schemas/Token'
        passage:
          description: The stretch that shows most of the query.
          $ref: '#/components/schemas/Passage'
      required:
      - matches
      - passage
      additionalProperties: false
    Hit:
      type: object
      properties:
        rank:
          type: integer
        id:
          type: string
        score:
          type: number
          description: The contributions' scores added left to right, bit for bit.
        normalized_score:
          type:
          - number
          - 'null'
          description: The share of the highest score that the query could give. Null for the baselines.
        text:
          type: string
        fields:
          type: object
          additionalProperties:
            type: string
        metadata:
          type: object
          additionalProperties: {}
        length:
          type: integer
          description: Of `text`, in terms.
        length_by_field:
          type: object
          description: Where a field besides `text` is searched.
          additionalProperties:
            type: integer
        recency:
          type: number
          description: 'With `recency`: the factor that the score was multiplied by.'
        before:
          type: array
          description: With `context`, in order.
          items:
            $ref: '#/components/schemas/Document'
        after:
          type: array
          description: With `context`, in order.
          items:
            $ref: '#/components/schemas/Document'
        contributions:
          type: array
          items:
            $ref: '#/components/schemas/Contribution'
        highlights:
          type: object
          description: For each searched field that has a match.
          additionalProperties:
            $ref: '#/components/schemas/Highlight'
      required:
      - id
      - length
      - normalized_score
      - rank
      - score
      additionalProperties: false
    Term:
      type: object
      properties:
        term:
          type: string
        df:
          type: integer
          description: How many documents hold it in a searched field.
        idf:
          type: number
        weight:
          type: number
        from:
          type: string
          description: 'For a repaired typo: the word as it was typed.'
        synonyms:
          type: array
          description: 'For a word that has synonyms: all that count as the term.'
          items:
            type: string
      required:
      - df
      - idf
      - term
      - weight
      additionalProperties: false
    Statistics:
      type: object
      properties:
        documents:
          type: integer
        avgdl:
          type: number
        avgdl_by_field:
          type: object
          description: Where a field besides `text` is searched.
          additionalProperties:
            type: number
      required:
      - avgdl
      - documents
      additionalProperties: false
    Parameters:
      type: object
      properties:
        group_by:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 1024
          description: Let at most `group_size` hits share a value of this metadata key. A document without one
            string, number or boolean there is a group of its own.
        group_size:
          type:
          - integer
          - 'null'
          minimum: 1
          description: With `group_by`. Default 1.
        recency:
          anyOf:
          - $ref: '#/components/schemas/Recency'
          - type: 'null'
        k1:
          type: number
          minimum: 0.0
          maximum: 1000.0
          description: How slowly repeats saturate. Default 1.2.
        b:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: How much a long document is marked down. Default 0.75.
        idf:
          type: string
          enum:
          - lucene
          - classic
          - atire
          description: '`lucene` (default) is ln(1+(N-n+.5)/(n+.5)). `classic` is ln((N-n+.5)/(n+.5)) and can be
            negative. `atire` is ln(N/n).'
        case_sensitive:
          type: boolean
          description: Match words as typed, with their own tf and df. Default false.
        formula:
          type: string
          enum:
          - bm25
          - bm25+
          - bm25l
          - tfidf
          - tf
          description: Default `bm25`. `tfidf` and `tf` are baselines without saturation.
          x-enum-varnames:
          - BM25
          - BM25_PLUS
          - BM25L
          - TFIDF
          - TF
        delta:
          type:
          - number
          - 'null'
          minimum: 0.0
          maximum: 1000.0
          description: For `bm25+` (default 1) and `bm25l` (default 0.5).
        count_repeats:
          type: boolean
          description: Weigh a term by how often the query holds it. Default true with a `language`.
        term_weights:
          type: object
          description: Multiplies the weights of these query words.
          examples:
          - password: 2.0
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1000000.0
        stopwords:
          description: A language or a list. They are dropped from `query`, unless nothing would be left. The default
            is the list of the corpus's language, if it has one. A language's list spares words that are typed as
            names, as in `vitamin D` and `IT policy`.
          oneOf:
          - type: string
            enum:
            - danish
            - dutch
            - english
            - french
            - german
            - italian
            - norwegian
            - portuguese
            - russian
            - spanish
            - swedish
            - turkish
          - type: array
            items:
              type: string
        typos:
          type: boolean
          description: Replace a word that no document holds by the nearest ones, at 0.7 of its weight. Default
            true with a `language`. It is off under `case_sensitive`.
        synonyms:
          description: Groups of words or phrases that are each scored as one term. `[]` switches a corpus's off.
          type: array
          items:
            type: array
            minItems: 2
            items:
              type: string
              minLength: 1
              maxLength: 256
          examples:
          - - - k8s
              - kubernetes
            - - fk
              - foreign key
        field_b:
          type: object
          description: A b of their own for some fields.
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1.0
        operator:
          type: string
          enum:
          - or
          - and
          - and_cross
          description: '`or` (default); `and`: every term within one field; `and_cross`: every term, in any fields.'
        minimum_match:
          type: integer
          minimum: 1
          maximum: 2147483648
          description: 'With `or`: how many terms a hit must hold. Default 1.'
        statistics:
          type: string
          enum:
          - corpus
          - filter
          description: With `filter`, N, df and average lengths are those of the documents that pass the filter.
        min_normalized_score:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: Leave out hits whose `normalized_score` is lower.
        feedback:
          anyOf:
          - $ref: '#/components/schemas/Feedback'
          - type: 'null'
        top_k:
          type: integer
          minimum: 0
          maximum: 2147483648
          description: How many hits. Default 10, or all of `ids`.
        include:
          type: array
          description: 'What hits carry. Default: all but `highlights`. `[]` gives ids and scores.'
          items:
            type: string
            enum:
            - text
            - fields
            - metadata
            - contributions
            - highlights
        fields:
          type: array
          minItems: 1
          description: 'The fields to search, such as `title^2`. Default: all, at weight 1.'
          examples:
          - - text^2
          items:
            type: string
            pattern: ^([A-Za-z0-9_][A-Za-z0-9_.-]{0,63})(?:\^([0-9]+(?:\.[0-9]*)?|\.[0-9]+))?$
        offset:
          type: integer
      required:
      - offset
      additionalProperties: false
    Result:
      type: object
      properties:
        hits:
          type: array
          description: By score; among equals, the document written first.
          items:
            $ref: '#/components/schemas/Hit'
        terms:
          type: array
          description: Each distinct query term in query order, unknown ones too.
          items:
            $ref: '#/components/schemas/Term'
        dropped:
          type: array
          description: The stop words that were dropped, as typed.
          items:
            type: string
        stats:
          $ref: '#/components/schemas/Statistics'
        params:
          $ref: '#/components/schemas/Parameters'
        total:
          type: integer
          description: 'With `count`: the hits before grouping.'
        facets:
          type: object
          description: 'With `facets`: each key''s values by count, and among equal counts by value.'
          additionalProperties:
            type: array
            items:
              $ref: '#/components/schemas/FacetCount'
        took_ms:
          type: number
      required:
      - dropped
      - hits
      - params
      - stats
      - terms
      - took_ms
      additionalProperties: false
    ExplainRequest:
      type: object
      properties:
        group_by:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 1024
          description: Let at most `group_size` hits share a value of this metadata key. A document without one
            string, number or boolean there is a group of its own.
        group_size:
          type:
          - integer
          - 'null'
          minimum: 1
          description: With `group_by`. Default 1.
        recency:
          anyOf:
          - $ref: '#/components/schemas/Recency'
          - type: 'null'
        context:
          anyOf:
          - $ref: '#/components/schemas/Context'
          - type: 'null'
        k1:
          type: number
          minimum: 0.0
          maximum: 1000.0
          description: How slowly repeats saturate. Default 1.2.
        b:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: How much a long document is marked down. Default 0.75.
        idf:
          type: string
          enum:
          - lucene
          - classic
          - atire
          description: '`lucene` (default) is ln(1+(N-n+.5)/(n+.5)). `classic` is ln((N-n+.5)/(n+.5)) and can be
            negative. `atire` is ln(N/n).'
        case_sensitive:
          type: boolean
          description: Match words as typed, with their own tf and df. Default false.
        formula:
          type: string
          enum:
          - bm25
          - bm25+
          - bm25l
          - tfidf
          - tf
          description: Default `bm25`. `tfidf` and `tf` are baselines without saturation.
          x-enum-varnames:
          - BM25
          - BM25_PLUS
          - BM25L
          - TFIDF
          - TF
        delta:
          type:
          - number
          - 'null'
          minimum: 0.0
          maximum: 1000.0
          description: For `bm25+` (default 1) and `bm25l` (default 0.5).
        count_repeats:
          type: boolean
          description: Weigh a term by how often the query holds it. Default true with a `language`.
        term_weights:
          type: object
          description: Multiplies the weights of these query words.
          examples:
          - password: 2.0
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1000000.0
        stopwords:
          description: A language or a list. They are dropped from `query`, unless nothing would be left. The default
            is the list of the corpus's language, if it has one. A language's list spares words that are typed as
            names, as in `vitamin D` and `IT policy`.
          oneOf:
          - type: string
            enum:
            - danish
            - dutch
            - english
            - french
            - german
            - italian
            - norwegian
            - portuguese
            - russian
            - spanish
            - swedish
            - turkish
          - type: array
            items:
              type: string
        typos:
          type: boolean
          description: Replace a word that no document holds by the nearest ones, at 0.7 of its weight. Default
            true with a `language`. It is off under `case_sensitive`.
        synonyms:
          description: Groups of words or phrases that are each scored as one term. `[]` switches a corpus's off.
          type: array
          items:
            type: array
            minItems: 2
            items:
              type: string
              minLength: 1
              maxLength: 256
          examples:
          - - - k8s
              - kubernetes
            - - fk
              - foreign key
        field_b:
          type: object
          description: A b of their own for some fields.
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1.0
        operator:
          type: string
          enum:
          - or
          - and
          - and_cross
          description: '`or` (default); `and`: every term within one field; `and_cross`: every term, in any fields.'
        minimum_match:
          type: integer
          minimum: 1
          maximum: 2147483648
          description: 'With `or`: how many terms a hit must hold. Default 1.'
        statistics:
          type: string
          enum:
          - corpus
          - filter
          description: With `filter`, N, df and average lengths are those of the documents that pass the filter.
        min_normalized_score:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: Leave out hits whose `normalized_score` is lower.
        feedback:
          anyOf:
          - $ref: '#/components/schemas/Feedback'
          - type: 'null'
        top_k:
          type: integer
          minimum: 0
          maximum: 2147483648
          description: How many hits. Default 10, or all of `ids`.
        include:
          type: array
          description: 'What hits carry. Default: all but `highlights`. `[]` gives ids and scores.'
          items:
            type: string
            enum:
            - text
            - fields
            - metadata
            - contributions
            - highlights
        fields:
          type: array
          minItems: 1
          description: 'The fields to search, such as `title^2`. Default: all, at weight 1.'
          examples:
          - - text^2
          items:
            type: string
            pattern: ^([A-Za-z0-9_][A-Za-z0-9_.-]{0,63})(?:\^([0-9]+(?:\.[0-9]*)?|\.[0-9]+))?$
        phrases:
          type: array
          description: Texts whose words a hit must hold side by side in one field. They do not score.
          items:
            type: string
        exclude:
          type: array
          description: Texts whose words a hit must not hold side by side in one field.
          items:
            type: string
        filter:
          $ref: '#/components/schemas/Filter'
        query:
          type: string
          description: Plain text, never syntax.
          examples:
          - reset password
        ids:
          type: array
          description: The documents to explain.
          items:
            description: Any non-empty string. An integer means its decimal string.
            oneOf:
            - type: string
              minLength: 1
            - type: integer
      required:
      - ids
      - query
      additionalProperties: false
    Reason:
      type: object
      properties:
        code:
          type: string
          description: 'Stable: programs should test this.'
          enum:
          - ranked
          - past_top_k
          - past_limit
          - no_such_id
          - filter
          - no_terms
          - operator
          - phrase
          - exclude
          - cut_off
          - group
          - missing_words
          - unsearched_field
          - metadata
          - case
          - stop_word
        detail:
          type: string
          description: A sentence for people.
      required:
      - code
      - detail
      additionalProperties: false
    UnrankedHit:
      type: object
      properties:
        id:
          type: string
        score:
          type: number
          description: The contributions' scores added left to right, bit for bit.
        normalized_score:
          type:
          - number
          - 'null'
          description: The share of the highest score that the query could give. Null for the baselines.
        text:
          type: string
        fields:
          type: object
          additionalProperties:
            type: string
        metadata:
          type: object
          additionalProperties: {}
        length:
          type: integer
          description: Of `text`, in terms.
        length_by_field:
          type: object
          description: Where a field besides `text` is searched.
          additionalProperties:
            type: integer
        recency:
          type: number
          description: 'With `recency`: the factor that the score was multiplied by.'
        before:
          type: array
          description: With `context`, in order.
          items:
            $ref: '#/components/schemas/Document'
        after:
          type: array
          description: With `context`, in order.
          items:
            $ref: '#/components/schemas/Document'
        contributions:
          type: array
          items:
            $ref: '#/components/schemas/Contribution'
        highlights:
          type: object
          description: For each searched field that has a match.
          additionalProperties:
            $ref: '#/components/schemas/Highlight'
      required:
      - id
      - length
      - normalized_score
      - score
      additionalProperties: false
    Explained:
      type: object
      properties:
        id:
          type: string
        reasons:
          type: array
          description: Its rank or what removes it, and then what it lacks.
          items:
            $ref: '#/components/schemas/Reason'
        rank:
          type:
          - integer
          - 'null'
          description: In the whole ranking, if it is there.
        missing_words:
          type: array
          description: As the query has them.
          items:
            type: string
        hit:
          description: Its score, found or not. Null if there is no such id, or the filter removes it.
          anyOf:
          - $ref: '#/components/schemas/UnrankedHit'
          - type: 'null'
      required:
      - hit
      - id
      - missing_words
      - rank
      - reasons
      additionalProperties: false
    Explanation:
      type: object
      properties:
        terms:
          type: array
          description: Each distinct query term in query order, unknown ones too.
          items:
            $ref: '#/components/schemas/Term'
        dropped:
          type: array
          description: The stop words that were dropped, as typed.
          items:
            type: string
        stats:
          $ref: '#/components/schemas/Statistics'
        params:
          $ref: '#/components/schemas/Parameters'
        took_ms:
          type: number
        documents:
          type: array
          description: In the order of `ids`.
          items:
            $ref: '#/components/schemas/Explained'
      required:
      - documents
      - dropped
      - params
      - stats
      - terms
      - took_ms
      additionalProperties: false
    BatchRequest:
      type: object
      properties:
        queries:
          type: array
          items:
            $ref: '#/components/schemas/Query'
      required:
      - queries
      additionalProperties: false
    BatchResult:
      type: object
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Result'
      required:
      - results
      additionalProperties: false
    AnalyzeRequest:
      type: object
      properties:
        text:
          type: string
        case_sensitive:
          type: boolean
          description: 'Default: as for the corpus''s queries.'
      required:
      - text
      additionalProperties: false
    Analysis:
      type: object
      properties:
        tokens:
          type: array
          items:
            $ref: '#/components/schemas/Token'
      required:
      - tokens
      additionalProperties: false
    ScoreRequest:
      type: object
      properties:
        facets:
          type:
          - array
          - 'null'
          description: Count the values of these metadata keys, over all pages and before grouping.
          items:
            type: string
            minLength: 1
            maxLength: 1024
        facet_size:
          type: integer
          minimum: 1
          description: How many values to list for each facet. Default 20.
        group_by:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 1024
          description: Let at most `group_size` hits share a value of this metadata key. A document without one
            string, number or boolean there is a group of its own.
        group_size:
          type:
          - integer
          - 'null'
          minimum: 1
          description: With `group_by`. Default 1.
        recency:
          anyOf:
          - $ref: '#/components/schemas/Recency'
          - type: 'null'
        context:
          anyOf:
          - $ref: '#/components/schemas/Context'
          - type: 'null'
        k1:
          type: number
          minimum: 0.0
          maximum: 1000.0
          description: How slowly repeats saturate. Default 1.2.
        b:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: How much a long document is marked down. Default 0.75.
        idf:
          type: string
          enum:
          - lucene
          - classic
          - atire
          description: '`lucene` (default) is ln(1+(N-n+.5)/(n+.5)). `classic` is ln((N-n+.5)/(n+.5)) and can be
            negative. `atire` is ln(N/n).'
        case_sensitive:
          type: boolean
          description: Match words as typed, with their own tf and df. Default false.
        formula:
          type: string
          enum:
          - bm25
          - bm25+
          - bm25l
          - tfidf
          - tf
          description: Default `bm25`. `tfidf` and `tf` are baselines without saturation.
          x-enum-varnames:
          - BM25
          - BM25_PLUS
          - BM25L
          - TFIDF
          - TF
        delta:
          type:
          - number
          - 'null'
          minimum: 0.0
          maximum: 1000.0
          description: For `bm25+` (default 1) and `bm25l` (default 0.5).
        count_repeats:
          type: boolean
          description: Weigh a term by how often the query holds it. Default true with a `language`.
        term_weights:
          type: object
          description: Multiplies the weights of these query words.
          examples:
          - password: 2.0
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1000000.0
        stopwords:
          description: A language or a list. They are dropped from `query`, unless nothing would be left. The default
            is the list of the corpus's language, if it has one. A language's list spares words that are typed as
            names, as in `vitamin D` and `IT policy`.
          oneOf:
          - type: string
            enum:
            - danish
            - dutch
            - english
            - french
            - german
            - italian
            - norwegian
            - portuguese
            - russian
            - spanish
            - swedish
            - turkish
          - type: array
            items:
              type: string
        typos:
          type: boolean
          description: Replace a word that no document holds by the nearest ones, at 0.7 of its weight. Default
            true with a `language`. It is off under `case_sensitive`.
        synonyms:
          description: Groups of words or phrases that are each scored as one term. `[]` switches a corpus's off.
          type: array
          items:
            type: array
            minItems: 2
            items:
              type: string
              minLength: 1
              maxLength: 256
          examples:
          - - - k8s
              - kubernetes
            - - fk
              - foreign key
        field_b:
          type: object
          description: A b of their own for some fields.
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1.0
        operator:
          type: string
          enum:
          - or
          - and
          - and_cross
          description: '`or` (default); `and`: every term within one field; `and_cross`: every term, in any fields.'
        minimum_match:
          type: integer
          minimum: 1
          maximum: 2147483648
          description: 'With `or`: how many terms a hit must hold. Default 1.'
        statistics:
          type: string
          enum:
          - corpus
          - filter
          description: With `filter`, N, df and average lengths are those of the documents that pass the filter.
        min_normalized_score:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: Leave out hits whose `normalized_score` is lower.
        feedback:
          anyOf:
          - $ref: '#/components/schemas/Feedback'
          - type: 'null'
        top_k:
          type: integer
          minimum: 0
          maximum: 2147483648
          description: How many hits. Default 10, or all of `ids`.
        include:
          type: array
          description: 'What hits carry. Default: all but `highlights`. `[]` gives ids and scores.'
          items:
            type: string
            enum:
            - text
            - fields
            - metadata
            - contributions
            - highlights
        fields:
          type: array
          minItems: 1
          description: 'The fields to search, such as `title^2`. Default: all, at weight 1.'
          examples:
          - - text^2
          items:
            type: string
            pattern: ^([A-Za-z0-9_][A-Za-z0-9_.-]{0,63})(?:\^([0-9]+(?:\.[0-9]*)?|\.[0-9]+))?$
        phrases:
          type: array
          description: Texts whose words a hit must hold side by side in one field. They do not score.
          items:
            type: string
        exclude:
          type: array
          description: Texts whose words a hit must not hold side by side in one field.
          items:
            type: string
        filter:
          $ref: '#/components/schemas/Filter'
        query:
          type: string
          description: Plain text, never syntax.
          examples:
          - reset password
        offset:
          type: integer
          minimum: 0
          maximum: 2147483648
          description: How many hits to skip. Default 0.
        ids:
          type: array
          description: Rank just these documents, whether they match or not.
          items:
            description: Any non-empty string. An integer means its decimal string.
            oneOf:
            - type: string
              minLength: 1
            - type: integer
        count:
          type: boolean
          description: Add the exact `total` of hits.
        documents:
          description: A document without an id gets its position, from 0.
          type: array
          items:
            oneOf:
            - type: string
            - $ref: '#/components/schemas/DocumentInput'
        analyzer:
          $ref: '#/components/schemas/Analyzer'
      required:
      - documents
      - query
      additionalProperties: false
    HybridRequest:
      type: object
      properties:
        alpha:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: 0 is keywords only, 1 vectors only. Default 0.5.
        fusion:
          type: string
          enum:
          - relative_score
          - rrf
          description: '`relative_score` (default) divides keyword scores by the best one, and scales vector scores
            to 0..1. `rrf` gives weight/(60+rank).'
        candidates:
          type: integer
          minimum: 1
          description: How many keyword hits are fused. The rest follow in keyword order. Default 100.
        facets:
          type:
          - array
          - 'null'
          description: Count the values of these metadata keys, over all pages and before grouping.
          items:
            type: string
            minLength: 1
            maxLength: 1024
        facet_size:
          type: integer
          minimum: 1
          description: How many values to list for each facet. Default 20.
        group_by:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 1024
          description: Let at most `group_size` hits share a value of this metadata key. A document without one
            string, number or boolean there is a group of its own.
        group_size:
          type:
          - integer
          - 'null'
          minimum: 1
          description: With `group_by`. Default 1.
        recency:
          anyOf:
          - $ref: '#/components/schemas/Recency'
          - type: 'null'
        context:
          anyOf:
          - $ref: '#/components/schemas/Context'
          - type: 'null'
        k1:
          type: number
          minimum: 0.0
          maximum: 1000.0
          description: How slowly repeats saturate. Default 1.2.
        b:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: How much a long document is marked down. Default 0.75.
        idf:
          type: string
          enum:
          - lucene
          - classic
          - atire
          description: '`lucene` (default) is ln(1+(N-n+.5)/(n+.5)). `classic` is ln((N-n+.5)/(n+.5)) and can be
            negative. `atire` is ln(N/n).'
        case_sensitive:
          type: boolean
          description: Match words as typed, with their own tf and df. Default false.
        formula:
          type: string
          enum:
          - bm25
          - bm25+
          - bm25l
          - tfidf
          - tf
          description: Default `bm25`. `tfidf` and `tf` are baselines without saturation.
          x-enum-varnames:
          - BM25
          - BM25_PLUS
          - BM25L
          - TFIDF
          - TF
        delta:
          type:
          - number
          - 'null'
          minimum: 0.0
          maximum: 1000.0
          description: For `bm25+` (default 1) and `bm25l` (default 0.5).
        count_repeats:
          type: boolean
          description: Weigh a term by how often the query holds it. Default true with a `language`.
        term_weights:
          type: object
          description: Multiplies the weights of these query words.
          examples:
          - password: 2.0
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1000000.0
        stopwords:
          description: A language or a list. They are dropped from `query`, unless nothing would be left. The default
            is the list of the corpus's language, if it has one. A language's list spares words that are typed as
            names, as in `vitamin D` and `IT policy`.
          oneOf:
          - type: string
            enum:
            - danish
            - dutch
            - english
            - french
            - german
            - italian
            - norwegian
            - portuguese
            - russian
            - spanish
            - swedish
            - turkish
          - type: array
            items:
              type: string
        typos:
          type: boolean
          description: Replace a word that no document holds by the nearest ones, at 0.7 of its weight. Default
            true with a `language`. It is off under `case_sensitive`.
        synonyms:
          description: Groups of words or phrases that are each scored as one term. `[]` switches a corpus's off.
          type: array
          items:
            type: array
            minItems: 2
            items:
              type: string
              minLength: 1
              maxLength: 256
          examples:
          - - - k8s
              - kubernetes
            - - fk
              - foreign key
        field_b:
          type: object
          description: A b of their own for some fields.
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1.0
        operator:
          type: string
          enum:
          - or
          - and
          - and_cross
          description: '`or` (default); `and`: every term within one field; `and_cross`: every term, in any fields.'
        minimum_match:
          type: integer
          minimum: 1
          maximum: 2147483648
          description: 'With `or`: how many terms a hit must hold. Default 1.'
        statistics:
          type: string
          enum:
          - corpus
          - filter
          description: With `filter`, N, df and average lengths are those of the documents that pass the filter.
        min_normalized_score:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: Leave out hits whose `normalized_score` is lower.
        feedback:
          anyOf:
          - $ref: '#/components/schemas/Feedback'
          - type: 'null'
        top_k:
          type: integer
          minimum: 0
          maximum: 2147483648
          description: How many hits. Default 10, or all of `ids`.
        include:
          type: array
          description: 'What hits carry. Default: all but `highlights`. `[]` gives ids and scores.'
          items:
            type: string
            enum:
            - text
            - fields
            - metadata
            - contributions
            - highlights
        fields:
          type: array
          minItems: 1
          description: 'The fields to search, such as `title^2`. Default: all, at weight 1.'
          examples:
          - - text^2
          items:
            type: string
            pattern: ^([A-Za-z0-9_][A-Za-z0-9_.-]{0,63})(?:\^([0-9]+(?:\.[0-9]*)?|\.[0-9]+))?$
        phrases:
          type: array
          description: Texts whose words a hit must hold side by side in one field. They do not score.
          items:
            type: string
        exclude:
          type: array
          description: Texts whose words a hit must not hold side by side in one field.
          items:
            type: string
        filter:
          $ref: '#/components/schemas/Filter'
        query:
          type: string
          description: Plain text, never syntax.
          examples:
          - reset password
        offset:
          type: integer
          minimum: 0
          maximum: 2147483648
          description: How many hits to skip. Default 0.
        ids:
          type: array
          description: Rank just these documents, whether they match or not.
          items:
            description: Any non-empty string. An integer means its decimal string.
            oneOf:
            - type: string
              minLength: 1
            - type: integer
        count:
          type: boolean
          description: Add the exact `total` of hits.
        vector_hits:
          description: From your vector store. Under `rrf` they may be bare ids, best first.
          anyOf:
          - type: array
            items:
              type: object
              properties:
                id:
                  type:
                  - string
                  - integer
                  minLength: 1
                score:
                  type: number
              required:
              - id
              - score
              additionalProperties: false
          - type: array
            items:
              type: object
              properties:
                id:
                  type:
                  - string
                  - integer
                  minLength: 1
                distance:
                  type: number
              required:
              - id
              - distance
              additionalProperties: false
          - type: array
            items:
              type:
              - string
              - integer
              minLength: 1
      required:
      - query
      - vector_hits
      additionalProperties: false
    Leg:
      type: object
      properties:
        rank:
          type: integer
        score:
          type:
          - number
          - 'null'
          description: BM25, or the score or distance as you sent it. Null for a bare id.
      required:
      - rank
      - score
      additionalProperties: false
    HybridHit:
      type: object
      properties:
        rank:
          type: integer
        id:
          type: string
        score:
          type: number
          description: Fused. The contributions add up to `keyword.score`.
        text:
          type: string
        fields:
          type: object
          additionalProperties:
            type: string
        metadata:
          type: object
          additionalProperties: {}
        length:
          type: integer
          description: Of `text`, in terms.
        length_by_field:
          type: object
          description: Where a field besides `text` is searched.
          additionalProperties:
            type: integer
        recency:
          type: number
          description: 'With `recency`: the factor that the score was multiplied by.'
        before:
          type: array
          description: With `context`, in order.
          items:
            $ref: '#/components/schemas/Document'
        after:
          type: array
          description: With `context`, in order.
          items:
            $ref: '#/components/schemas/Document'
        contributions:
          type: array
          items:
            $ref: '#/components/schemas/Contribution'
        highlights:
          type: object
          description: For each searched field that has a match.
          additionalProperties:
            $ref: '#/components/schemas/Highlight'
        keyword:
          anyOf:
          - $ref: '#/components/schemas/Leg'
          - type: 'null'
        vector:
          anyOf:
          - $ref: '#/components/schemas/Leg'
          - type: 'null'
      required:
      - id
      - keyword
      - length
      - rank
      - score
      - vector
      additionalProperties: false
    HybridParameters:
      type: object
      properties:
        group_by:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 1024
          description: Let at most `group_size` hits share a value of this metadata key. A document without one
            string, number or boolean there is a group of its own.
        group_size:
          type:
          - integer
          - 'null'
          minimum: 1
          description: With `group_by`. Default 1.
        recency:
          anyOf:
          - $ref: '#/components/schemas/Recency'
          - type: 'null'
        k1:
          type: number
          minimum: 0.0
          maximum: 1000.0
          description: How slowly repeats saturate. Default 1.2.
        b:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: How much a long document is marked down. Default 0.75.
        idf:
          type: string
          enum:
          - lucene
          - classic
          - atire
          description: '`lucene` (default) is ln(1+(N-n+.5)/(n+.5)). `classic` is ln((N-n+.5)/(n+.5)) and can be
            negative. `atire` is ln(N/n).'
        case_sensitive:
          type: boolean
          description: Match words as typed, with their own tf and df. Default false.
        formula:
          type: string
          enum:
          - bm25
          - bm25+
          - bm25l
          - tfidf
          - tf
          description: Default `bm25`. `tfidf` and `tf` are baselines without saturation.
          x-enum-varnames:
          - BM25
          - BM25_PLUS
          - BM25L
          - TFIDF
          - TF
        delta:
          type:
          - number
          - 'null'
          minimum: 0.0
          maximum: 1000.0
          description: For `bm25+` (default 1) and `bm25l` (default 0.5).
        count_repeats:
          type: boolean
          description: Weigh a term by how often the query holds it. Default true with a `language`.
        term_weights:
          type: object
          description: Multiplies the weights of these query words.
          examples:
          - password: 2.0
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1000000.0
        stopwords:
          description: A language or a list. They are dropped from `query`, unless nothing would be left. The default
            is the list of the corpus's language, if it has one. A language's list spares words that are typed as
            names, as in `vitamin D` and `IT policy`.
          oneOf:
          - type: string
            enum:
            - danish
            - dutch
            - english
            - french
            - german
            - italian
            - norwegian
            - portuguese
            - russian
            - spanish
            - swedish
            - turkish
          - type: array
            items:
              type: string
        typos:
          type: boolean
          description: Replace a word that no document holds by the nearest ones, at 0.7 of its weight. Default
            true with a `language`. It is off under `case_sensitive`.
        synonyms:
          description: Groups of words or phrases that are each scored as one term. `[]` switches a corpus's off.
          type: array
          items:
            type: array
            minItems: 2
            items:
              type: string
              minLength: 1
              maxLength: 256
          examples:
          - - - k8s
              - kubernetes
            - - fk
              - foreign key
        field_b:
          type: object
          description: A b of their own for some fields.
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1.0
        operator:
          type: string
          enum:
          - or
          - and
          - and_cross
          description: '`or` (default); `and`: every term within one field; `and_cross`: every term, in any fields.'
        minimum_match:
          type: integer
          minimum: 1
          maximum: 2147483648
          description: 'With `or`: how many terms a hit must hold. Default 1.'
        statistics:
          type: string
          enum:
          - corpus
          - filter
          description: With `filter`, N, df and average lengths are those of the documents that pass the filter.
        min_normalized_score:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: Leave out hits whose `normalized_score` is lower.
        feedback:
          anyOf:
          - $ref: '#/components/schemas/Feedback'
          - type: 'null'
        top_k:
          type: integer
          minimum: 0
          maximum: 2147483648
          description: How many hits. Default 10, or all of `ids`.
        include:
          type: array
          description: 'What hits carry. Default: all but `highlights`. `[]` gives ids and scores.'
          items:
            type: string
            enum:
            - text
            - fields
            - metadata
            - contributions
            - highlights
        fields:
          type: array
          minItems: 1
          description: 'The fields to search, such as `title^2`. Default: all, at weight 1.'
          examples:
          - - text^2
          items:
            type: string
            pattern: ^([A-Za-z0-9_][A-Za-z0-9_.-]{0,63})(?:\^([0-9]+(?:\.[0-9]*)?|\.[0-9]+))?$
        offset:
          type: integer
        alpha:
          type: number
        fusion:
          type: string
        candidates:
          type: integer
      required:
      - alpha
      - candidates
      - fusion
      - offset
      additionalProperties: false
    HybridResult:
      type: object
      properties:
        hits:
          type: array
          items:
            $ref: '#/components/schemas/HybridHit'
        terms:
          type: array
          description: Each distinct query term in query order, unknown ones too.
          items:
            $ref: '#/components/schemas/Term'
        dropped:
          type: array
          description: The stop words that were dropped, as typed.
          items:
            type: string
        stats:
          $ref: '#/components/schemas/Statistics'
        params:
          $ref: '#/components/schemas/HybridParameters'
        total:
          type: integer
          description: 'With `count`: the hits before grouping.'
        facets:
          type: object
          description: 'With `facets`: each key''s values by count, and among equal counts by value.'
          additionalProperties:
            type: array
            items:
              $ref: '#/components/schemas/FacetCount'
        took_ms:
          type: number
        unknown_ids:
          type: array
          description: Vector hits that the corpus lacks.
          items:
            type: string
      required:
      - dropped
      - hits
      - params
      - stats
      - terms
      - took_ms
      - unknown_ids
      additionalProperties: false
    VectorsRequest:
      type: object
      properties:
        k1:
          type: number
          minimum: 0.0
          maximum: 1000.0
          description: How slowly repeats saturate. Default 1.2.
        b:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: How much a long document is marked down. Default 0.75.
        idf:
          type: string
          enum:
          - lucene
          - classic
          - atire
          description: '`lucene` (default) is ln(1+(N-n+.5)/(n+.5)). `classic` is ln((N-n+.5)/(n+.5)) and can be
            negative. `atire` is ln(N/n).'
        case_sensitive:
          type: boolean
          description: Match words as typed, with their own tf and df. Default false.
        formula:
          type: string
          enum:
          - bm25
          - bm25+
          - bm25l
          - tfidf
          - tf
          description: Default `bm25`. `tfidf` and `tf` are baselines without saturation.
          x-enum-varnames:
          - BM25
          - BM25_PLUS
          - BM25L
          - TFIDF
          - TF
        delta:
          type:
          - number
          - 'null'
          minimum: 0.0
          maximum: 1000.0
          description: For `bm25+` (default 1) and `bm25l` (default 0.5).
        count_repeats:
          type: boolean
          description: Weigh a term by how often the query holds it. Default true with a `language`.
        term_weights:
          type: object
          description: Multiplies the weights of these query words.
          examples:
          - password: 2.0
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1000000.0
        stopwords:
          description: A language or a list. They are dropped from `query`, unless nothing would be left. The default
            is the list of the corpus's language, if it has one. A language's list spares words that are typed as
            names, as in `vitamin D` and `IT policy`.
          oneOf:
          - type: string
            enum:
            - danish
            - dutch
            - english
            - french
            - german
            - italian
            - norwegian
            - portuguese
            - russian
            - spanish
            - swedish
            - turkish
          - type: array
            items:
              type: string
        typos:
          type: boolean
          description: Replace a word that no document holds by the nearest ones, at 0.7 of its weight. Default
            true with a `language`. It is off under `case_sensitive`.
        synonyms:
          description: Sparse vectors cannot express any. A corpus's are skipped.
          type: array
          items:
            type: string
          maxItems: 0
        field_b:
          type: object
          description: A b of their own for some fields.
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1.0
        operator:
          type: string
          enum:
          - or
          - and
          - and_cross
          description: '`or` (default); `and`: every term within one field; `and_cross`: every term, in any fields.'
        minimum_match:
          type: integer
          minimum: 1
          maximum: 2147483648
          description: 'With `or`: how many terms a hit must hold. Default 1.'
        statistics:
          type: string
          enum:
          - corpus
          - filter
          description: With `filter`, N, df and average lengths are those of the documents that pass the filter.
        min_normalized_score:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: Leave out hits whose `normalized_score` is lower.
        feedback:
          anyOf:
          - $ref: '#/components/schemas/Feedback'
          - type: 'null'
        top_k:
          type: integer
          minimum: 0
          maximum: 2147483648
          description: How many hits. Default 10, or all of `ids`.
        include:
          type: array
          description: 'What hits carry. Default: all but `highlights`. `[]` gives ids and scores.'
          items:
            type: string
            enum:
            - text
            - fields
            - metadata
            - contributions
            - highlights
        fields:
          type: array
          minItems: 1
          description: 'The fields to search, such as `title^2`. Default: all, at weight 1.'
          examples:
          - - text^2
          items:
            type: string
            pattern: ^([A-Za-z0-9_][A-Za-z0-9_.-]{0,63})(?:\^([0-9]+(?:\.[0-9]*)?|\.[0-9]+))?$
        ids:
          type: array
          description: Documents, whose vectors carry tf_weight.
          items:
            description: Any non-empty string. An integer means its decimal string.
            oneOf:
            - type: string
              minLength: 1
            - type: integer
        queries:
          type: array
          description: Texts, whose vectors carry weight x idf.
          items:
            type: string
        filter:
          $ref: '#/components/schemas/Filter'
      additionalProperties: false
      if:
        required:
        - ids
      then:
        properties:
          queries: false
      else:
        required:
        - queries
    Vector:
      type: object
      properties:
        indices:
          type: array
          items:
            type: integer
        values:
          type: array
          items:
            type: number
      required:
      - indices
      - values
      additionalProperties: false
    Vectors:
      type: object
      properties:
        vectors:
          type: array
          description: In the order of the request.
          items:
            $ref: '#/components/schemas/Vector'
      required:
      - vectors
      additionalProperties: false
    RerankRequest:
      type: object
      properties:
        query:
          type: string
        documents:
          description: Texts or objects.
          type: array
          items:
            not:
              type:
              - array
              - boolean
              - 'null'
              - number
        model:
          type:
          - string
          - 'null'
          description: If it names a corpus, that corpus's analyzer, defaults and statistics are used.
        top_n:
          type:
          - integer
          - 'null'
          minimum: 1
          description: 'Default: all.'
        rank_fields:
          type:
          - array
          - 'null'
          description: The keys of objects to rank by. Default `text`.
          items:
            type: string
        return_documents:
          type:
          - boolean
          - 'null'
      required:
      - documents
      - query
    Reranked:
      type: object
      properties:
        index:
          type: integer
          description: The document's place in the request.
        relevance_score:
          type: number
          description: Its `normalized_score`. Cohere's cut-offs do not carry over.
        contributions:
          type: array
          items:
            $ref: '#/components/schemas/Contribution'
        document:
          type: object
          description: With `return_documents`.
          additionalProperties: {}
      required:
      - contributions
      - index
      - relevance_score
      additionalProperties: false
    RerankResult:
      type: object
      properties:
        id:
          type: string
        results:
          type: array
          description: Best first.
          items:
            $ref: '#/components/schemas/Reranked'
        meta:
          type: object
          additionalProperties: {}
      required:
      - id
      - meta
      - results
      additionalProperties: false
    DifySetting:
      type: object
      properties:
        top_k:
          type: integer
          minimum: 0
          maximum: 2147483648
        score_threshold:
          type:
          - number
          - 'null'
          minimum: 0.0
          maximum: 1.0
          description: The lowest `normalized_score`. With 0, the corpus's own cut-off holds.
      required:
      - top_k
      additionalProperties: false
    DifyCondition:
      type: object
      properties:
        name:
          description: A metadata key. With a list, any of its keys may match.
          oneOf:
          - type: string
            pattern: ^([^$]|$)
          - type: array
            items:
              type: string
              pattern: ^([^$]|$)
            minItems: 1
        comparison_operator:
          type: string
          enum:
          - contains
          - start with
          - end with
          - is
          - in
          - empty
          - '='
          - '>'
          - <
          - ≥
          - ≤
          - before
          - after
          - not contains
          - is not
          - not in
          - not empty
          - ≠
          x-enum-varnames:
          - CONTAINS
          - START_WITH
          - END_WITH
          - IS
          - IN
          - EMPTY
          - EQ
          - GT
          - LT
          - GTE
          - LTE
          - BEFORE
          - AFTER
          - NOT_CONTAINS
          - IS_NOT
          - NOT_IN
          - NOT_EMPTY
          - NE
        value:
          description: '`empty` and `not empty` need none.'
          oneOf:
          - type: string
          - type: number
          - type: array
            items:
              not:
                type:
                - array
                - boolean
                - 'null'
                - object
          - type: 'null'
      required:
      - comparison_operator
      - name
      additionalProperties: false
    DifyMetadataCondition:
      type: object
      properties:
        logical_operator:
          type:
          - string
          - 'null'
          enum:
          - and
          - or
          - null
          description: Default `and`.
        conditions:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/DifyCondition'
      additionalProperties: false
    DifyRequest:
      type: object
      properties:
        knowledge_id:
          type: string
          description: The corpus.
        query:
          type: string
        retrieval_setting:
          $ref: '#/components/schemas/DifySetting'
        metadata_condition:
          anyOf:
          - $ref: '#/components/schemas/DifyMetadataCondition'
          - type: 'null'
      required:
      - knowledge_id
      - query
      - retrieval_setting
      additionalProperties: false
    DifyRecord:
      type: object
      properties:
        content:
          type: string
        score:
          type: number
          description: The `normalized_score`, from 0 to 1.
        title:
          type: string
          description: The field `title`, or else the metadata's `title` or `source`, or the id.
        metadata:
          type: object
          additionalProperties: {}
      required:
      - content
      - metadata
      - score
      - title
      additionalProperties: false
    DifyResult:
      type: object
      properties:
        records:
          type: array
          description: Best first.
          items:
            $ref: '#/components/schemas/DifyRecord'
      required:
      - records
      additionalProperties: false
    Judgment:
      type: object
      properties:
        query:
          type: string
        relevant:
          type: object
          description: Grades by document id. 1 or more is relevant.
          additionalProperties:
            type: integer
            minimum: -1000
            maximum: 1000
        ignore:
          type: array
          description: Documents that are neither ranked nor read by feedback.
          items:
            description: Any non-empty string. An integer means its decimal string.
            oneOf:
            - type: string
              minLength: 1
            - type: integer
        vector_hits:
          description: From your vector store. Under `rrf` they may be bare ids, best first.
          anyOf:
          - type: array
            items:
              type: object
              properties:
                id:
                  type:
                  - string
                  - integer
                  minLength: 1
                score:
                  type: number
              required:
              - id
              - score
              additionalProperties: false
          - type: array
            items:
              type: object
              properties:
                id:
                  type:
                  - string
                  - integer
                  minLength: 1
                distance:
                  type: number
              required:
              - id
              - distance
              additionalProperties: false
          - type: array
            items:
              type:
              - string
              - integer
              minLength: 1
      required:
      - query
      - relevant
      additionalProperties: false
    EvaluateRequest:
      type: object
      properties:
        alpha:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: 0 is keywords only, 1 vectors only. Default 0.5.
        fusion:
          type: string
          enum:
          - relative_score
          - rrf
          description: '`relative_score` (default) divides keyword scores by the best one, and scales vector scores
            to 0..1. `rrf` gives weight/(60+rank).'
        candidates:
          type: integer
          minimum: 1
          description: How many keyword hits are fused. The rest follow in keyword order. Default 100.
        group_by:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 1024
          description: Let at most `group_size` hits share a value of this metadata key. A document without one
            string, number or boolean there is a group of its own.
        group_size:
          type:
          - integer
          - 'null'
          minimum: 1
          description: With `group_by`. Default 1.
        recency:
          anyOf:
          - $ref: '#/components/schemas/Recency'
          - type: 'null'
        k1:
          type: number
          minimum: 0.0
          maximum: 1000.0
          description: How slowly repeats saturate. Default 1.2.
        b:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: How much a long document is marked down. Default 0.75.
        idf:
          type: string
          enum:
          - lucene
          - classic
          - atire
          description: '`lucene` (default) is ln(1+(N-n+.5)/(n+.5)). `classic` is ln((N-n+.5)/(n+.5)) and can be
            negative. `atire` is ln(N/n).'
        case_sensitive:
          type: boolean
          description: Match words as typed, with their own tf and df. Default false.
        formula:
          type: string
          enum:
          - bm25
          - bm25+
          - bm25l
          - tfidf
          - tf
          description: Default `bm25`. `tfidf` and `tf` are baselines without saturation.
          x-enum-varnames:
          - BM25
          - BM25_PLUS
          - BM25L
          - TFIDF
          - TF
        delta:
          type:
          - number
          - 'null'
          minimum: 0.0
          maximum: 1000.0
          description: For `bm25+` (default 1) and `bm25l` (default 0.5).
        count_repeats:
          type: boolean
          description: Weigh a term by how often the query holds it. Default true with a `language`.
        term_weights:
          type: object
          description: Multiplies the weights of these query words.
          examples:
          - password: 2.0
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1000000.0
        stopwords:
          description: A language or a list. They are dropped from `query`, unless nothing would be left. The default
            is the list of the corpus's language, if it has one. A language's list spares words that are typed as
            names, as in `vitamin D` and `IT policy`.
          oneOf:
          - type: string
            enum:
            - danish
            - dutch
            - english
            - french
            - german
            - italian
            - norwegian
            - portuguese
            - russian
            - spanish
            - swedish
            - turkish
          - type: array
            items:
              type: string
        typos:
          type: boolean
          description: Replace a word that no document holds by the nearest ones, at 0.7 of its weight. Default
            true with a `language`. It is off under `case_sensitive`.
        synonyms:
          description: Groups of words or phrases that are each scored as one term. `[]` switches a corpus's off.
          type: array
          items:
            type: array
            minItems: 2
            items:
              type: string
              minLength: 1
              maxLength: 256
          examples:
          - - - k8s
              - kubernetes
            - - fk
              - foreign key
        field_b:
          type: object
          description: A b of their own for some fields.
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1.0
        operator:
          type: string
          enum:
          - or
          - and
          - and_cross
          description: '`or` (default); `and`: every term within one field; `and_cross`: every term, in any fields.'
        minimum_match:
          type: integer
          minimum: 1
          maximum: 2147483648
          description: 'With `or`: how many terms a hit must hold. Default 1.'
        statistics:
          type: string
          enum:
          - corpus
          - filter
          description: With `filter`, N, df and average lengths are those of the documents that pass the filter.
        min_normalized_score:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: Leave out hits whose `normalized_score` is lower.
        feedback:
          anyOf:
          - $ref: '#/components/schemas/Feedback'
          - type: 'null'
        top_k:
          type: integer
          minimum: 0
          maximum: 2147483648
          description: How many hits. Default 10, or all of `ids`.
        include:
          type: array
          description: 'What hits carry. Default: all but `highlights`. `[]` gives ids and scores.'
          items:
            type: string
            enum:
            - text
            - fields
            - metadata
            - contributions
            - highlights
        fields:
          type: array
          minItems: 1
          description: 'The fields to search, such as `title^2`. Default: all, at weight 1.'
          examples:
          - - text^2
          items:
            type: string
            pattern: ^([A-Za-z0-9_][A-Za-z0-9_.-]{0,63})(?:\^([0-9]+(?:\.[0-9]*)?|\.[0-9]+))?$
        phrases:
          type: array
          description: Texts whose words a hit must hold side by side in one field. They do not score.
          items:
            type: string
        exclude:
          type: array
          description: Texts whose words a hit must not hold side by side in one field.
          items:
            type: string
        filter:
          $ref: '#/components/schemas/Filter'
        judgments:
          type: array
          minItems: 1
          items:
            $ref: '#/components/schemas/Judgment'
      required:
      - judgments
      additionalProperties: false
    Metrics:
      type: object
      properties:
        ndcg@10:
          type: number
        mrr@10:
          type: number
        recall@100:
          type: number
        map:
          type: number
          description: To depth 1,000.
      required:
      - map
      - mrr@10
      - ndcg@10
      - recall@100
      additionalProperties: false
    Gain:
      type: object
      properties:
        mean:
          type: number
        low:
          type:
          - number
          - 'null'
        high:
          type:
          - number
          - 'null'
      required:
      - high
      - low
      - mean
      additionalProperties: false
    Gains:
      type: object
      properties:
        keyword:
          description: With vector hits.
          $ref: '#/components/schemas/Gain'
        vector:
          description: With vector hits.
          $ref: '#/components/schemas/Gain'
        defaults:
          description: If the request has keys that a corpus can store.
          $ref: '#/components/schemas/Gain'
      additionalProperties: false
    QueryMetrics:
      type: object
      properties:
        metrics:
          description: With vector hits, of the fused ranking.
          $ref: '#/components/schemas/Metrics'
        keyword:
          description: 'With vector hits: of the keyword hits alone.'
          $ref: '#/components/schemas/Metrics'
        vector:
          description: 'With vector hits: of those alone.'
          $ref: '#/components/schemas/Metrics'
        query:
          type: string
      required:
      - metrics
      - query
      additionalProperties: false
    Evaluation:
      type: object
      properties:
        metrics:
          description: With vector hits, of the fused ranking.
          $ref: '#/components/schemas/Metrics'
        keyword:
          description: 'With vector hits: of the keyword hits alone.'
          $ref: '#/components/schemas/Metrics'
        vector:
          description: 'With vector hits: of those alone.'
          $ref: '#/components/schemas/Metrics'
        gain_over:
          description: What `metrics` gains over others.
          $ref: '#/components/schemas/Gains'
        queries:
          type: array
          items:
            $ref: '#/components/schemas/QueryMetrics'
      required:
      - gain_over
      - metrics
      - queries
      additionalProperties: false
    TuneRequest:
      type: object
      properties:
        alpha:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: 0 is keywords only, 1 vectors only. Default 0.5.
        fusion:
          type: string
          enum:
          - relative_score
          - rrf
          description: '`relative_score` (default) divides keyword scores by the best one, and scales vector scores
            to 0..1. `rrf` gives weight/(60+rank).'
        candidates:
          type: integer
          minimum: 1
          description: How many keyword hits are fused. The rest follow in keyword order. Default 100.
        group_by:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 1024
          description: Let at most `group_size` hits share a value of this metadata key. A document without one
            string, number or boolean there is a group of its own.
        group_size:
          type:
          - integer
          - 'null'
          minimum: 1
          description: With `group_by`. Default 1.
        recency:
          anyOf:
          - $ref: '#/components/schemas/Recency'
          - type: 'null'
        k1:
          type: number
          minimum: 0.0
          maximum: 1000.0
          description: How slowly repeats saturate. Default 1.2.
        b:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: How much a long document is marked down. Default 0.75.
        idf:
          type: string
          enum:
          - lucene
          - classic
          - atire
          description: '`lucene` (default) is ln(1+(N-n+.5)/(n+.5)). `classic` is ln((N-n+.5)/(n+.5)) and can be
            negative. `atire` is ln(N/n).'
        case_sensitive:
          type: boolean
          description: Match words as typed, with their own tf and df. Default false.
        formula:
          type: string
          enum:
          - bm25
          - bm25+
          - bm25l
          - tfidf
          - tf
          description: Default `bm25`. `tfidf` and `tf` are baselines without saturation.
          x-enum-varnames:
          - BM25
          - BM25_PLUS
          - BM25L
          - TFIDF
          - TF
        delta:
          type:
          - number
          - 'null'
          minimum: 0.0
          maximum: 1000.0
          description: For `bm25+` (default 1) and `bm25l` (default 0.5).
        count_repeats:
          type: boolean
          description: Weigh a term by how often the query holds it. Default true with a `language`.
        term_weights:
          type: object
          description: Multiplies the weights of these query words.
          examples:
          - password: 2.0
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1000000.0
        stopwords:
          description: A language or a list. They are dropped from `query`, unless nothing would be left. The default
            is the list of the corpus's language, if it has one. A language's list spares words that are typed as
            names, as in `vitamin D` and `IT policy`.
          oneOf:
          - type: string
            enum:
            - danish
            - dutch
            - english
            - french
            - german
            - italian
            - norwegian
            - portuguese
            - russian
            - spanish
            - swedish
            - turkish
          - type: array
            items:
              type: string
        typos:
          type: boolean
          description: Replace a word that no document holds by the nearest ones, at 0.7 of its weight. Default
            true with a `language`. It is off under `case_sensitive`.
        synonyms:
          description: Groups of words or phrases that are each scored as one term. `[]` switches a corpus's off.
          type: array
          items:
            type: array
            minItems: 2
            items:
              type: string
              minLength: 1
              maxLength: 256
          examples:
          - - - k8s
              - kubernetes
            - - fk
              - foreign key
        field_b:
          type: object
          description: A b of their own for some fields.
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1.0
        operator:
          type: string
          enum:
          - or
          - and
          - and_cross
          description: '`or` (default); `and`: every term within one field; `and_cross`: every term, in any fields.'
        minimum_match:
          type: integer
          minimum: 1
          maximum: 2147483648
          description: 'With `or`: how many terms a hit must hold. Default 1.'
        statistics:
          type: string
          enum:
          - corpus
          - filter
          description: With `filter`, N, df and average lengths are those of the documents that pass the filter.
        min_normalized_score:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: Leave out hits whose `normalized_score` is lower.
        feedback:
          anyOf:
          - $ref: '#/components/schemas/Feedback'
          - type: 'null'
        top_k:
          type: integer
          minimum: 0
          maximum: 2147483648
          description: How many hits. Default 10, or all of `ids`.
        include:
          type: array
          description: 'What hits carry. Default: all but `highlights`. `[]` gives ids and scores.'
          items:
            type: string
            enum:
            - text
            - fields
            - metadata
            - contributions
            - highlights
        fields:
          type: array
          minItems: 1
          description: 'The fields to search, such as `title^2`. Default: all, at weight 1.'
          examples:
          - - text^2
          items:
            type: string
            pattern: ^([A-Za-z0-9_][A-Za-z0-9_.-]{0,63})(?:\^([0-9]+(?:\.[0-9]*)?|\.[0-9]+))?$
        phrases:
          type: array
          description: Texts whose words a hit must hold side by side in one field. They do not score.
          items:
            type: string
        exclude:
          type: array
          description: Texts whose words a hit must not hold side by side in one field.
          items:
            type: string
        filter:
          $ref: '#/components/schemas/Filter'
        judgments:
          type: array
          minItems: 1
          items:
            $ref: '#/components/schemas/Judgment'
        apply:
          type: boolean
          description: If the search finds a gain, store `best` as the corpus's defaults.
      required:
      - judgments
      additionalProperties: false
    GridPoint:
      type: object
      properties:
        k1:
          type: number
        b:
          type: number
        ndcg@10:
          type: number
      required:
      - b
      - k1
      - ndcg@10
      additionalProperties: false
    FusionPoint:
      type: object
      properties:
        alpha:
          type: number
        fusion:
          type: string
        ndcg@10:
          type: number
      required:
      - alpha
      - fusion
      - ndcg@10
      additionalProperties: false
    Tuning:
      type: object
      properties:
        best:
          $ref: '#/components/schemas/StoredDefaults'
        baseline:
          type: number
          description: nDCG@10 with the present settings.
        cross_validated:
          type: number
          description: nDCG@10 of the search, on queries that it had not seen.
        gain:
          description: Of `cross_validated` over `baseline`. Null with too few judgments.
          anyOf:
          - $ref: '#/components/schemas/Gain'
          - type: 'null'
        verdict:
          type: string
          enum:
          - improved
          - no_gain
          - too_few_judgments
        note:
          type: string
          description: The verdict in words.
        applied:
          type: boolean
        grid:
          type: array
          description: Over all the queries, with the rest of `best` but no feedback.
          items:
            $ref: '#/components/schemas/GridPoint'
        fusion_grid:
          type: array
          description: 'With vector hits: over all the queries, with the rest of `best`.'
          items:
            $ref: '#/components/schemas/FusionPoint'
      required:
      - applied
      - baseline
      - best
      - cross_validated
      - gain
      - grid
      - note
      - verdict
      additionalProperties: false
    AccessTokenRequest:
      type: object
      properties:
        corpora:
          type: array
          minItems: 1
          description: Names of corpora, in which `*` stands for any characters.
          items:
            type: string
            pattern: ^[A-Za-z0-9*][A-Za-z0-9_.*-]{0,127}$
        access:
          type: string
          enum:
          - read
          - write
          description: '`write` allows all that the full key does to those corpora.'
        filter:
          $ref: '#/components/schemas/Filter'
        expires_in:
          type: integer
          minimum: 1
          maximum: 315619200
          description: Seconds.
      required:
      - access
      - corpora
      - expires_in
      additionalProperties: false
      if:
        required:
        - filter
      then:
        properties:
          access:
            const: read
          filter:
            $ref: '#/components/schemas/FilledFilter'
    AccessToken:
      type: object
      properties:
        token:
          type: string
          description: 'Send it as `Authorization: Bearer TOKEN`.'
        expires_at:
          type: string
          description: An ISO time in UTC.
      required:
      - expires_at
      - token
      additionalProperties: false
    Status:
      type: object
      properties:
        status:
          type: string
      required:
      - status
      additionalProperties: false
    CorpusChange:
      type: object
      properties:
        analyzer:
          $ref: '#/components/schemas/Analyzer'
        defaults:
          $ref: '#/components/schemas/Defaults'
        fields:
          type: array
          description: The searchable fields besides `text`.
          examples:
          - - title
          uniqueItems: true
          items:
            type: string
            pattern: ^[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}$
            not:
              const: text
      additionalProperties: false
  responses:
    '400':
      description: The body is not valid JSON or gzip.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    '401':
      description: The key or token is missing, wrong or expired.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    '403':
      description: The key or token does not allow it; or a keyless service refuses the Host, the Origin or a proxy.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    '404':
      description: There is no such corpus or document.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    '409':
      description: The name or id is taken.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    '413':
      description: The body is over its limit.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    '415':
      description: The body has an encoding other than gzip.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    '422':
      description: A key is unknown, or a value is wrong or over its limit.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    '503':
      description: Try again after `Retry-After` seconds.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    '507':
      description: The disk is full. Nothing was written.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
  securitySchemes:
    key:
      type: http
      scheme: bearer
      description: BM25_API_KEY, BM25_READ_KEY for all but writes, or a token from `/v1/tokens`. Where no key is
        set, the service makes one, and keeps it in `api-key` in its data folder. Only `--no-auth`, and `--demo`
        on loopback, need none.
tags:
- name: corpora
- name: documents
- name: search
- name: rag
- name: dify
- name: tuning
- name: tokens
- name: monitoring
- name: probes
