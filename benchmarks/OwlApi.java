import java.io.File;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.formats.*;
import org.semanticweb.owlapi.io.FileDocumentSource;
import org.semanticweb.owlapi.model.*;

/** Converts each SOURCE TARGET pair of files with the OWL API, for ontologies.py. No import is fetched. */
public class OwlApi {
    public static void main(String[] files) throws Exception {
        for (int i = 0; i < files.length; i += 2) {
            try {
                convert(new File(files[i]), new File(files[i + 1]));
            } catch (OWLException | OWLRuntimeException error) {
                System.err.println("The OWL API cannot convert " + files[i] + ": " + error.getClass().getSimpleName());
            }
        }
    }

    static void convert(File source, File target) throws Exception {
        File empty = new File(target.getParentFile(), "empty.ofn");
        OWLOntologyManager manager = OWLManager.createOWLOntologyManager();
        manager.getIRIMappers().add(iri -> {
            try {
                java.nio.file.Files.writeString(empty.toPath(), "Ontology(<" + iri + ">)");
            } catch (java.io.IOException error) {
                throw new java.io.UncheckedIOException(error);
            }
            return IRI.create(empty);
        });
        OWLOntology ontology = manager.loadOntologyFromOntologyDocument(new FileDocumentSource(source));
        OWLDocumentFormat format = switch (target.getName().replaceAll(".*\\.", "")) {
            case "ofn" -> new FunctionalSyntaxDocumentFormat();
            case "omn" -> new ManchesterSyntaxDocumentFormat();
            case "owx" -> new OWLXMLDocumentFormat();
            default -> new NTriplesDocumentFormat();
        };
        format.setAddMissingTypes(source.getName().endsWith(".obo"));
        manager.saveOntology(ontology, format, IRI.create(target));
    }
}
